use crate::support::*;
use hindsight::random::Seed;
use hindsight::resample::statistic::{Resampled, Statistic};
use hindsight::resample::{BlockLengths, Sampler, Scheme, counts, positions};
use hindsight::stats::{autocorrelations, mean};
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::Value;

/// From `arch.bootstrap.optimal_block_length`, version 9.0.
#[test]
fn the_automatic_block_length_agrees_with_arch() {
    for case in
        serde_json::from_slice::<Vec<Value>>(&bytes("tests/fixtures/arch-block-lengths.json"))
            .unwrap()
    {
        let lengths =
            BlockLengths::of(&serde_json::from_value::<Vec<f64>>(case["series"].clone()).unwrap());
        assert_near(lengths.stationary, case["stationary"].as_f64().unwrap(), 1e-9);
        assert_near(lengths.circular, case["circular"].as_f64().unwrap(), 1e-9);
    }
}

#[test]
fn only_moving_blocks_neglect_the_ends() {
    for scheme in Scheme::ALL {
        let sampler = Sampler::new(scheme, 50, if scheme == Scheme::Iid { 1 } else { 10 });
        let first = (0..4000)
            .map(|index| counts(sampler.draw(Seed::new(3).child(index).stream()), 50)[0])
            .collect_vec();
        assert_near(
            mean(&first).unwrap(),
            if scheme == Scheme::Moving { 5.0 / 41.0 } else { 1.0 },
            0.05,
        );
    }
}

#[test]
fn stationary_blocks_have_geometric_lengths() {
    let sampler = Sampler::new(Scheme::Stationary, 200_000, 8);
    let lengths =
        sampler.draw(Seed::new(3).stream()).map(|block| block.length as f64).collect_vec();
    assert_near(mean(&lengths).unwrap(), 8.0, 0.15);
    assert_near(
        lengths.iter().filter(|&&length| length == 1.0).count() as f64 / lengths.len() as f64,
        1.0 / 8.0,
        0.01,
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn block_sums_give_the_statistic_of_the_resample_itself(series in prop::collection::vec(-5.0..9.0_f64, 12..60), scheme in 0..4_usize, block in 1..9_usize, seed: u32) {
        let blocks = Sampler::new(Scheme::ALL[scheme], series.len(), block).draw(Seed::new(seed).stream()).collect_vec();
        let laid_out = positions(blocks.clone(), series.len()).map(|position| series[position]).collect_vec();
        prop_assert_eq!(laid_out.len(), series.len());
        let average = mean(&laid_out).unwrap();
        let sd = (laid_out.iter().map(|value| (value - average).powi(2)).sum::<f64>() / (series.len() - 1) as f64).sqrt();
        for (statistic, want) in Statistic::ALL.into_iter().zip([average, average / sd, autocorrelations(&laid_out, 1)[0]]) {
            assert_near(Resampled::new(&series).of(statistic, blocks.iter().copied()).unwrap(), want, 1e-9);
        }
    }
}
