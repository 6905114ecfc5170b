use crate::words::grouped;
use leptos::prelude::*;
use std::sync::Arc;

/// A table's text. Rows are made when they come into view, because there may be a million.
#[derive(Clone)]
pub struct Rows {
    header: Vec<String>,
    count: usize,
    row: Arc<dyn Fn(usize) -> Vec<String> + Send + Sync>,
    marked: Option<usize>,
}

impl Rows {
    pub fn lazy(header: &[&str], count: usize, row: impl Fn(usize) -> Vec<String> + Send + Sync + 'static) -> Self {
        Self { header: header.iter().map(|&name| name.into()).collect(), count, row: Arc::new(row), marked: None }
    }

    pub fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        Self::lazy(header, rows.len(), move |index| rows[index].clone())
    }

    pub fn marking(self, marked: Option<usize>) -> Self {
        Self { marked, ..self }
    }
}

/// A column with a blank heading is left out. A second line in a cell is set small.
#[component]
pub fn DataTable(
    label: &'static str,
    #[prop(into)] rows: Signal<Option<Rows>>,
    #[prop(into, default = false.into())] stale: Signal<bool>,
) -> impl IntoView {
    const PAGE: usize = 20;
    let page = RwSignal::new(0_usize);
    move || {
        let Rows { header, count, row, marked } = rows.get()?;
        let current = page.get().min(count.saturating_sub(1) / PAGE);
        let shown = current * PAGE..count.min((current + 1) * PAGE);
        let cell = |(column, (text, _)): (usize, (String, &String))| {
            let (text, small) = text.split_once('\n').map_or((text.as_str(), None), |(text, small)| {
                (text, Some(view! { <small>{small.to_owned()}</small> }))
            });
            if column == 0 {
                view! { <th scope="row">{text.to_owned()}{small}</th> }.into_any()
            } else {
                view! { <td>{text.to_owned()}{small}</td> }.into_any()
            }
        };
        let line = |index| view! { <tr class:marked=marked == Some(index)>{row(index).into_iter().zip(&header).filter(|(_, name)| !name.is_empty()).enumerate().map(cell).collect_view()}</tr> };
        let pager = (count > PAGE).then(|| {
            let at_end = shown.end == count;
            view! {
                <div class="stepper">
                    <span class="note">{format!("Rows {} to {} of {}", grouped(shown.start + 1), grouped(shown.end), grouped(count))}</span>
                    <button aria-label="Earlier rows" disabled=current == 0 on:click=move |_| page.set(current - 1)>"‹"</button>
                    <button aria-label="Later rows" disabled=at_end on:click=move |_| page.set(current + 1)>"›"</button>
                </div>
            }
        });
        let headings = header
            .iter()
            .filter(|name| !name.is_empty())
            .map(|name| view! { <th scope="col">{name.clone()}</th> })
            .collect_view();
        Some(view! {
            <div class="scroll" class:stale=stale tabindex="0" role="region" aria-label=label>
                <table><thead><tr>{headings}</tr></thead><tbody>{shown.map(line).collect_view()}</tbody></table>
            </div>
            {pager}
        })
    }
}
