//! A series as a small line with no axes.

use super::axis::Extent;
use itertools::Itertools;
use leptos::prelude::*;

pub fn sketch(values: &[f64]) -> impl IntoView + use<> {
    let extent = Extent::of(values.iter().copied(), 0.05);
    let point = |(index, &value): (usize, &f64)| {
        format!(
            "{:.1},{:.1}",
            120.0 * index as f64 / (values.len() - 1).max(1) as f64,
            26.0 * (1.0 - extent.share(value))
        )
    };
    view! {
        <svg class="sketch" width="120" height="26" viewBox="0 0 120 26" aria-hidden="true">
            <polyline points=values.iter().enumerate().map(point).join(" ") />
        </svg>
    }
}
