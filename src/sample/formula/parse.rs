//! A formula's text to its terms.

use crate::refusal::{Refusal, Result};
use crate::words::quoted;
use winnow::ascii::{digit1, float, multispace0};
use winnow::combinator::{
    alt, cut_err, delimited, not, opt, peek, preceded, repeat, separated, terminated,
};
use winnow::error::{ContextError, ErrMode};
use winnow::stream::LocatingSlice;
use winnow::token::{take_till, take_while};
use winnow::{ModalResult, Parser};

pub const MOST_CHARACTERS: usize = 500;
pub const DEEPEST: usize = 20;

pub type Operator = fn(f64, f64) -> f64;

/// Each place counts bytes into the text.
#[derive(Clone)]
pub enum Term {
    Number(f64),
    Column { name: String, place: usize },
    Operation(Operator, Box<[Term; 2]>),
    Call { name: String, place: usize, arguments: Vec<Term> },
}

type Text<'a> = LocatingSlice<&'a str>;
type Failure = ErrMode<ContextError<&'static str>>;
type Parsed<T> = ModalResult<T, ContextError<&'static str>>;

/// Says what is wrong at a `place` in `text`, and quotes the text with a mark there.
pub fn refusal(text: &str, place: usize, problem: &str) -> Refusal {
    let (before, after) = text.split_at(place);
    let marked = quoted(&format!("{before}▸{after}"));
    Refusal::new(format!("{problem} See character {} of {marked}.", before.chars().count() + 1))
}

pub fn parse(text: &str) -> Result<Term> {
    let mut depth = 0_usize;
    let deepest = text.chars().map(|letter| {
        depth = (depth + usize::from(letter == '(')).saturating_sub(usize::from(letter == ')'));
        depth
    });
    if deepest.max() > Some(DEEPEST) || text.chars().count() > MOST_CHARACTERS {
        return Err(Refusal::new(format!(
            "A formula may have {MOST_CHARACTERS} characters, and {DEEPEST} brackets inside each \
             other. Split it into several."
        )));
    }
    comparison.parse(Text::new(text)).map_err(|error| {
        let problem = error.inner().context().next().copied();
        let usual = "An operator such as + is needed. A name with spaces or signs goes between \
                     `backticks`.";
        refusal(text, error.offset(), problem.unwrap_or(usual))
    })
}

fn operation(operator: Operator, left: Term, right: Term) -> Term {
    Term::Operation(operator, Box::new([left, right]))
}

/// Operands with any of these `operators` between them, from left to right.
fn chain<'a>(
    text: &mut Text<'a>,
    operand: fn(&mut Text<'a>) -> Parsed<Term>,
    operators: &[(&'static str, Operator)],
) -> Parsed<Term> {
    let mut term = operand(text)?;
    while let Some(&(mut sign, operator)) =
        operators.iter().find(|(sign, _)| text.starts_with(sign))
    {
        Parser::<_, _, Failure>::parse_next(&mut sign, text)?;
        term = operation(operator, term, operand(text)?);
    }
    Ok(term)
}

fn comparison(text: &mut Text) -> Parsed<Term> {
    let operators: [(_, Operator); 6] = [
        ("<=", |a, b| f64::from(a <= b)),
        (">=", |a, b| f64::from(a >= b)),
        ("==", |a, b| f64::from(a == b)),
        ("!=", |a, b| f64::from(a != b)),
        ("<", |a, b| f64::from(a < b)),
        (">", |a, b| f64::from(a > b)),
    ];
    chain(text, sum, &operators)
}

fn sum(text: &mut Text) -> Parsed<Term> {
    chain(text, product, &[("+", |a, b| a + b), ("-", |a, b| a - b), ("−", |a, b| a - b)])
}

fn product(text: &mut Text) -> Parsed<Term> {
    chain(text, signed, &[("*", |a, b| a * b), ("/", |a, b| a / b)])
}

/// As in mathematics, `-x^2` is −(x²), and powers go from right to left.
fn signed(text: &mut Text) -> Parsed<Term> {
    let signs: Vec<_> = repeat(0.., preceded(multispace0, alt(('-', '−')))).parse_next(text)?;
    let mut term = delimited(multispace0, atom, multispace0).parse_next(text)?;
    if let Some(power) = opt(preceded('^', signed)).parse_next(text)? {
        term = operation(libm::pow, term, power);
    }
    Ok(match term {
        _ if signs.len() % 2 == 0 => term,
        Term::Number(number) => Term::Number(-number),
        _ => operation(|a, b| a - b, Term::Number(0.0), term),
    })
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.')
}

fn closing(text: &mut Text) -> Parsed<char> {
    cut_err(')').context("A closing bracket is needed.").parse_next(text)
}

fn atom(text: &mut Text) -> Parsed<Term> {
    let number =
        preceded(peek((opt('.'), digit1)), terminated(float, not(take_while(1, is_in_name))));
    let in_ticks =
        delimited('`', take_till(0.., '`'), cut_err('`').context("A closing backtick is needed."));
    let name = alt((in_ticks, take_while(1.., is_in_name))).with_span();
    let arguments = opt(delimited((multispace0, '('), separated(1.., comparison, ','), closing));
    let named =
        (name, arguments).map(|((name, span), arguments): ((&str, std::ops::Range<usize>), _)| {
            let (name, place) = (name.into(), span.start);
            match arguments {
                Some(arguments) => Term::Call { name, place, arguments },
                None => Term::Column { name, place },
            }
        });
    let nothing = winnow::combinator::fail.context("A number, a column or a bracket is needed.");
    cut_err(alt((number.map(Term::Number), named, delimited('(', comparison, closing), nothing)))
        .parse_next(text)
}

impl Term {
    /// The columns that it reads, each with its place.
    pub fn columns(&self) -> Vec<(&str, usize)> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Column { name, place } => vec![(name, *place)],
            Self::Operation(_, terms) => terms.iter().flat_map(Self::columns).collect(),
            Self::Call { arguments, .. } => arguments.iter().flat_map(Self::columns).collect(),
        }
    }
}
