//! A step's text and controls.

use super::checked::Checked;
use super::figures::{self, Unit};
use crate::app::client::Standing;
use crate::app::controls::Slider;
use crate::app::fields::Problem;
use crate::app::memo::memo;
use crate::app::result_view::ResultView;
use crate::app::state::Lab;
use crate::audit::Settings;
use crate::course::{self, Block, Check, Figure, Guess, Options, Piece};
use crate::experiment::settings;
use crate::score::Metric;
use crate::setting::Setting;
use leptos::prelude::*;

/// Which of a step's questions have had their answers shown.
#[derive(Clone, Copy)]
pub struct Answered {
    pub guess: RwSignal<bool>,
    pub check: RwSignal<bool>,
}

impl Answered {
    pub fn nothing() -> Self {
        Self { guess: RwSignal::new(false), check: RwSignal::new(false) }
    }
}

pub fn block(block: &'static Block, answered: Answered) -> AnyView {
    match block {
        Block::Text(html) => text(html).into_any(),
        Block::Guess(guess) => view! { <GuessBox guess made=answered.guess /> }.into_any(),
        Block::Slider(slider) => view! { <SliderBox slider=slider.clone() /> }.into_any(),
        Block::Options(options) => view! { <OptionsBox options /> }.into_any(),
        Block::Check(check) => view! { <CheckBox check passed=answered.check /> }.into_any(),
        Block::Step(_) | Block::Assignment(_) => ().into_any(),
    }
}

/// The HTML is the project's own, and the figures are numbers and fixed phrases.
fn text(html: &'static str) -> impl IntoView {
    let lab = Lab::get();
    let pieces = course::pieces(html).unwrap_or_default();
    let writer = |piece: Piece<'static>| -> Box<dyn Fn() -> String + Send + Sync> {
        match piece {
            Piece::Html(html) => Box::new(|| html.to_owned()),
            Piece::Figure(figure) => {
                let write = figures::live(lab, figure);
                Box::new(move || format!(r#"<b class="figure">{}</b>"#, write()))
            }
        }
    };
    let writers: Vec<_> = pieces.into_iter().map(writer).collect();
    let filled = memo(move || writers.iter().map(|write| write()).collect::<String>());
    let audit = Checked::get().map(|checked| checked.auditor.standing);
    // A figure may come from any of these.
    let standing = memo(move || {
        let trials = if lab.trials.tried.read().is_complete() {
            lab.trials.standing.get()
        } else {
            Standing::InProgress
        };
        let all =
            lab.results.evidence.standing.get().and(trials).and(lab.resampling.standing.get());
        let all = all.and(audit.map_or(Standing::Current, |audit| audit.get()));
        // The views beside the text say why.
        if matches!(all, Standing::Failed(_)) { Standing::OutOfDate } else { all }
    });
    view! {
        <ResultView of=standing>
            <div inner_html=move || filled.get()></div>
        </ResultView>
    }
}

#[component]
fn GuessBox(guess: &'static Guess, made: RwSignal<bool>) -> impl IntoView {
    let lab = Lab::get();
    let value = RwSignal::new(guess.from.midpoint(guess.to));
    let unit = match &guess.figure {
        Figure::Number(quantity) => {
            Unit::of(quantity, lab.draft.peek().metric.unwrap_or(Metric::HitRatio))
        }
        _ => Unit::Plain,
    };
    let step = if unit == Unit::Plain { 1.0 } else { (guess.to - guess.from) / 100.0 };
    let answer = figures::live(lab, guess.figure.clone());
    let reveal = move |_| made.set(true);
    view! {
        <div class="box" role="group" aria-label="Your guess">
            <p>
                <b>"Your guess. "</b>
                {guess.ask.as_str()}
            </p>
            <div class="guess">
                <input
                    type="range"
                    aria-label="Guess"
                    aria-valuetext=move || unit.write(value.get())
                    min=guess.from
                    max=guess.to
                    step=step
                    disabled=made
                    style=move || {
                        format!(
                            "--filled:{}%",
                            100.0 * (value.get() - guess.from) / (guess.to - guess.from),
                        )
                    }
                    prop:value=value.get_untracked()
                    on:input=move |event| {
                        value.set(event_target_value(&event).parse().unwrap_or(guess.from))
                    }
                />
                <span>{move || unit.write(value.get())}</span>
                <button class="primary" hidden=made on:click=reveal>
                    "Reveal"
                </button>
            </div>
            <p class="answer" aria-live="polite">
                {move || made.get().then(|| format!("The answer is {}.", answer()))}
            </p>
        </div>
    }
}

#[component]
pub fn SliderBox(slider: course::Slider) -> impl IntoView {
    let lab = Lab::get();
    let checked = Checked::owning(&slider.setting);
    let setting = match checked {
        Some(_) => Settings::number_at(&slider.setting)?,
        None => settings::find(&lab.draft.peek().to_value(), &slider.setting).ok()?.setting,
    };
    let setting = Setting {
        least: slider.least.unwrap_or(setting.least),
        usual_most: slider.most.unwrap_or(setting.usual_most),
        ..setting
    };
    let at = slider.setting.clone();
    let slider = StoredValue::new(slider);
    let value = memo(move || {
        let path = &slider.read_value().setting;
        checked.map_or_else(|| figures::setting(lab, path), |checked| checked.setting(path))
    });
    let change = move |value| match checked {
        Some(checked) => checked.set(&slider.read_value().setting, value),
        None => lab.draft.set_settings(slider.read_value().changes(&value)),
    };
    Some(view! {
        <div class="box">
            <Slider setting value on_change=change />
            <Problem at />
        </div>
    })
}

#[component]
fn OptionsBox(options: &'static Options) -> impl IntoView {
    let draft = Lab::get().draft;
    let chosen = RwSignal::new(0);
    let button = move |index: usize| {
        let option = &options.options[index];
        let choose = move |_| {
            chosen.set(index);
            draft.set_settings(
                option.set.iter().map(|(path, value)| (path.as_str(), value.clone())),
            );
        };
        view! {
            <button aria-pressed=move || (chosen.get() == index).to_string() on:click=choose>
                {option.label.as_str()}
            </button>
        }
    };
    view! {
        <div class="box">
            <span>{options.label.as_str()}</span>
            <div class="segmented" role="group" aria-label=options.label.as_str()>
                {(0..options.options.len()).map(button).collect_view()}
            </div>
        </div>
    }
}

#[component]
fn CheckBox(check: &'static Check, passed: RwSignal<bool>) -> impl IntoView {
    let answer = move |answer: &'static course::Answer| {
        let chosen = if answer.right { passed } else { RwSignal::new(false) };
        let choose = move |_| chosen.set(true);
        let why = move || {
            chosen.get().then(|| {
                view! {
                    <b>{if answer.right { "Right. " } else { "Not quite. " }}</b>
                    {answer.why.as_str()}
                }
            })
        };
        view! {
            <li class:right=move || chosen.get() && answer.right>
                <button aria-pressed=move || chosen.get().to_string() on:click=choose>
                    {answer.text.as_str()}
                </button>
                <p aria-live="polite">{why}</p>
            </li>
        }
    };
    view! {
        <div class="box" role="group" aria-label="Check">
            <p>
                <b>{check.ask.as_str()}</b>
            </p>
            <ul class="answers">{check.answers.iter().map(answer).collect_view()}</ul>
        </div>
    }
}
