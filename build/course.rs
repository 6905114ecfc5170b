//! Turns the Markdown under `course/` into JSON, so that the page carries no Markdown or LaTeX
//! parser.

use crate::Result;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};
use pulldown_latex::config::DisplayMode;
use pulldown_latex::{RenderConfig, Storage};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// Definitions as HTML, by name.
type Terms = BTreeMap<String, String>;

pub fn compile() -> Result<Value> {
    let terms = terms(&fs::read_to_string("course/terms.md")?);
    let compile =
        |path: &Path| page(path, &terms).map_err(|error| format!("{}: {error}", path.display()));
    let mut paths = fs::read_dir("course/lessons")?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.sort();
    Ok(json!({
        "lessons": paths.iter().map(|path| compile(path)).collect::<std::result::Result<Vec<_>, _>>()?,
        "front": compile(Path::new("course/front.md"))?,
        "guide": compile(Path::new("course/teaching.md"))?,
    }))
}

fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(
        markdown,
        Options::ENABLE_MATH | Options::ENABLE_TABLES | Options::ENABLE_SMART_PUNCTUATION,
    )
}

/// The text up to the end of the element that has just begun.
fn text_of(events: &mut Parser) -> String {
    let inside = events
        .take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock)));
    inside
        .filter_map(
            |event| if let Event::Text(text) = event { Some(text.into_string()) } else { None },
        )
        .collect()
}

fn render<'a>(events: impl IntoIterator<Item = Event<'a>>) -> String {
    let mut rendered = String::new();
    html::push_html(&mut rendered, events.into_iter());
    rendered
}

fn terms(markdown: &str) -> Terms {
    let mut events = parse(markdown);
    let mut terms = Terms::new();
    while let Some(event) = events.next() {
        if let Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }) = event {
            let name = text_of(&mut events);
            let paragraph =
                events.by_ref().skip(1).take_while(|event| *event != Event::End(TagEnd::Paragraph));
            terms.insert(name, render(paragraph));
        }
    }
    terms
}

fn formula(latex: &str, display_mode: DisplayMode) -> Result<String> {
    let storage = Storage::new();
    let mut mathml = String::new();
    // The writer would draw a mistake in red and carry on.
    if let Some(mistake) =
        pulldown_latex::Parser::new(latex, &storage).find_map(|event| event.err())
    {
        return Err(format!("in the formula {latex}: {mistake}").into());
    }
    let config = RenderConfig { display_mode, ..RenderConfig::default() };
    pulldown_latex::push_mathml(&mut mathml, pulldown_latex::Parser::new(latex, &storage), config)?;
    Ok(mathml)
}

fn prose(events: Vec<Event>, terms: &Terms) -> Result<String> {
    let mut open_term = None;
    let convert = |event| {
        Ok(Event::InlineHtml(
            match event {
                Event::InlineMath(latex) => formula(&latex, DisplayMode::Inline)?,
                Event::DisplayMath(latex) => formula(&latex, DisplayMode::Block)?,
                Event::Start(Tag::Link { dest_url, .. }) if dest_url.starts_with("term:") => {
                    open_term = Some(
                        terms
                            .get(&dest_url[5..])
                            .ok_or(format!("{dest_url} is not in terms.md"))?,
                    );
                    r#"<span class="term" tabindex="0">"#.into()
                }
                Event::End(TagEnd::Link) => open_term.take().map_or("</a>".into(), |definition| {
                    format!(r#"<span role="tooltip">{definition}</span></span>"#)
                }),
                other => return Ok(other),
            }
            .into(),
        ))
    };
    Ok(render(events.into_iter().map(convert).collect::<Result<Vec<_>>>()?))
}

fn page(path: &Path, terms: &Terms) -> Result<Value> {
    let markdown = fs::read_to_string(path)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut events = parse(&markdown);
    let mut experiments = Map::new();
    let mut pending = Vec::new();
    // Each heading with its blocks. The first is the page's own.
    let mut sections: Vec<(String, Vec<Value>)> = Vec::new();
    loop {
        let (heading, fence) = match events.next() {
            Some(Event::Start(Tag::Heading {
                level: HeadingLevel::H1 | HeadingLevel::H2, ..
            })) => (true, None),
            Some(Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name)))) => (false, Some(name)),
            Some(event) => {
                pending.push(event);
                continue;
            }
            None => (false, None),
        };
        if let Some((_, blocks)) = sections.last_mut().filter(|_| !pending.is_empty()) {
            blocks.push(json!({ "text": prose(std::mem::take(&mut pending), terms)? }));
        }
        let text = text_of(&mut events);
        match fence {
            Some(name) => {
                let body: Value = serde_json::from_str(&text)
                    .map_err(|error| format!("in `{name}`: {error}\n{text}"))?;
                match name.strip_prefix("experiment ") {
                    Some(name) => drop(experiments.insert(name.into(), body)),
                    None => sections
                        .last_mut()
                        .ok_or("the title comes first")?
                        .1
                        .push(json!({ &*name: body })),
                }
            }
            None if heading => sections.push((text, Vec::new())),
            None => break,
        }
    }
    let ((title, opening), steps) = sections.split_first().ok_or("there is no title")?;
    Ok(json!({
        "slug": stem.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '-'),
        "title": title,
        "summary": opening.first().map(|block| &block["text"]).ok_or("there is no summary under the title")?,
        "experiments": experiments,
        "steps": steps.iter().map(|(title, blocks)| json!({ "title": title, "blocks": blocks })).collect::<Vec<_>>(),
    }))
}
