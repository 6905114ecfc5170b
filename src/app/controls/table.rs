use crate::words::grouped;
use leptos::prelude::*;
use std::sync::Arc;

/// A table's text. Rows are made when they come into view, because there may be a million.
#[derive(Clone)]
pub struct TableRows {
    header: Vec<String>,
    count: usize,
    row: Arc<dyn Fn(usize) -> Vec<String> + Send + Sync>,
    marked: Option<usize>,
    /// The columns whose cells are buttons.
    opening: Vec<usize>,
}

impl TableRows {
    pub fn lazy(
        header: &[&str],
        count: usize,
        row: impl Fn(usize) -> Vec<String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            header: header.iter().map(|&name| name.into()).collect(),
            count,
            row: Arc::new(row),
            marked: None,
            opening: Vec::new(),
        }
    }

    pub fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        Self::lazy(header, rows.len(), move |index| rows[index].clone())
    }

    pub fn opening(self, columns: &[usize]) -> Self {
        Self { opening: columns.into(), ..self }
    }

    pub fn marking(self, marked: Option<usize>) -> Self {
        Self { marked, ..self }
    }
}

/// By which column a table's owner orders its rows.
#[derive(Clone, Copy, PartialEq)]
pub struct Sorting {
    pub column: usize,
    pub is_descending: bool,
}

/// With `sorting`, it is a button that sorts by its column.
fn heading(column: usize, name: String, sorting: Option<RwSignal<Sorting>>) -> AnyView {
    let Some(sorting) = sorting else { return view! { <th scope="col">{name}</th> }.into_any() };
    let own = Some(sorting.get_untracked()).filter(|own| own.column == column);
    let sort = move |_| {
        sorting.set(Sorting {
            column,
            is_descending: own.map_or(column > 0, |own| !own.is_descending),
        });
        // The table is drawn anew, with this heading too.
        request_animation_frame(|| crate::app::host::focus_on("th[aria-sort] button"));
    };
    view! {
        <th
            scope="col"
            aria-sort=own.map(|own| if own.is_descending { "descending" } else { "ascending" })
        >
            <button class="sort" on:click=sort>
                {name}
            </button>
        </th>
    }
    .into_any()
}

/// A column with a blank heading is left out. A second line in a cell is set small.
#[component]
pub fn DataTable(
    label: &'static str,
    #[prop(into)] rows: Signal<Option<TableRows>>,
    #[prop(default = 20)] page_size: usize,
    /// Told the row and column of a cell that is opened.
    #[prop(optional)]
    on_open: Option<Callback<(usize, usize)>>,
    #[prop(optional)] sorting: Option<RwSignal<Sorting>>,
) -> impl IntoView {
    // The page that was turned to, and the mark at the time. When the mark moves, the page follows
    // it.
    let turned = RwSignal::new(None::<(usize, Option<usize>)>);
    Effect::watch(move || sorting.map(|own| own.get()), move |_, _, _| turned.set(None), false);
    move || {
        let TableRows { header, count, row, marked, opening } = rows.get()?;
        // A row or two get no page of their own.
        let page_size = if count <= page_size + page_size / 4 { count.max(1) } else { page_size };
        let wanted = turned
            .get()
            .filter(|&(_, then)| then == marked)
            .map_or(marked.unwrap_or(0) / page_size, |(page, _)| page);
        let current = wanted.min(count.saturating_sub(1) / page_size);
        let turn = move |page| turned.set(Some((page, marked)));
        let shown = current * page_size..count.min((current + 1) * page_size);
        let is_broad = header.iter().filter(|name| !name.is_empty()).count() > 4;
        let first = header.iter().position(|name| !name.is_empty());
        let cell = |index: usize, column: usize, text: String| {
            let (text, small) =
                text.split_once('\n').map_or((text.as_str(), None), |(text, small)| {
                    (text, Some(view! { <small>{small.to_owned()}</small> }))
                });
            let heading = header[column].clone();
            match on_open.filter(|_| opening.contains(&column) && !text.is_empty()) {
                Some(open) => view! {
                    <td data-heading=heading>
                        <button class="cell" on:click=move |_| open.run((index, column))>
                            {text.to_owned()}
                        </button>
                    </td>
                }
                .into_any(),
                None if Some(column) == first => {
                    view! { <th scope="row">{text.to_owned()}{small}</th> }.into_any()
                }
                None => view! { <td data-heading=heading>{text.to_owned()}{small}</td> }.into_any(),
            }
        };
        let line = |index| {
            let cells = row(index)
                .into_iter()
                .take(header.len())
                .enumerate()
                .filter(|(column, _)| !header[*column].is_empty());
            view! {
                <tr class:marked=marked
                    == Some(
                        index,
                    )>{cells.map(|(column, text)| cell(index, column, text)).collect_view()}</tr>
            }
        };
        let pager = (count > page_size).then(|| {
            let at_end = shown.end == count;
            view! {
                <div class="stepper">
                    <span class="note">
                        {format!(
                            "Rows {} to {} of {}",
                            grouped(shown.start + 1),
                            grouped(shown.end),
                            grouped(count),
                        )}
                    </span>
                    <button
                        aria-label="Earlier rows"
                        disabled=current == 0
                        on:click=move |_| turn(current - 1)
                    >
                        "‹"
                    </button>
                    <button
                        aria-label="Later rows"
                        disabled=at_end
                        on:click=move |_| turn(current + 1)
                    >
                        "›"
                    </button>
                </div>
            }
        });
        let named = header.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let headings =
            named.map(|(column, name)| heading(column, name.clone(), sorting)).collect_view();
        Some(view! {
            <div class="scroll" tabindex="0" role="region" aria-label=label>
                <table class:broad=is_broad>
                    <thead>
                        <tr>{headings}</tr>
                    </thead>
                    <tbody>{shown.map(line).collect_view()}</tbody>
                </table>
            </div>
            {pager}
        })
    }
}
