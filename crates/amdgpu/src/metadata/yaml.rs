//! Reading metadata from YAML.

use super::msgpack::Token;
use super::schema::{ROOT, Shape};
use super::{KERNELS, Metadata};
use irloom_base::limits;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle};
use std::cmp::Ordering;

/// A kernel has about so many.
const USUAL_KEYS: usize = 16;

/// Whose metadata it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    Hsa,
    Pal,
}

/// What is wrong, with the line from 0 and the column.
pub struct Problem {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

fn problem(at: Marker, message: impl Into<String>) -> Problem {
    Problem { line: at.line().saturating_sub(1), column: at.col(), message: message.into() }
}

/// A list or a map whose end has not come yet.
struct Open {
    value: Metadata,
    shape: Shape,
    start: Marker,
    /// The key whose value comes next.
    key: Option<Metadata>,
}

/// How a document is read.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub flavor: Flavor,
    /// Whether a quoted word is text even if it looks like a number.
    pub quotes_count: bool,
    /// Whether it is a piece of one, so that keys may be missing at the top.
    pub is_piece: bool,
}

impl Reader {
    /// Reads a document. Its kernels go to `keep`, and their list is left empty.
    pub fn read(self, text: &str, keep: &mut dyn FnMut(Metadata)) -> Result<Metadata, Vec<Problem>> {
        let Self { flavor, quotes_count, is_piece } = self;
        let (mut open, mut root, mut problems) = (Vec::<Open>::new(), None, Vec::new());
        for event in Parser::new_from_str(text) {
            let (event, span) =
                event.map_err(|error| vec![problem(*error.marker(), format!("this is not YAML: {}", error.info()))])?;
            let shape = match open.last() {
                None if flavor == Flavor::Hsa => ROOT,
                None | Some(Open { value: Metadata::Map(_), key: None, .. }) => Shape::Any,
                Some(outer) => outer.shape.inner(outer.key.as_ref().map_or(Token::Nil, Metadata::token)).0,
            };
            let (value, shape, start) = match event {
                Event::Scalar(text, style, _, tag) => {
                    let wants_text = matches!(shape, Shape::Text | Shape::OneOf(_));
                    let is_quoted = style != ScalarStyle::Plain && quotes_count && matches!(shape, Shape::Any);
                    let value = match tag.as_ref().map(|tag| &*tag.suffix) {
                        Some("nil") => Metadata::Nil,
                        Some("str") if !matches!(shape, Shape::Integer | Shape::Boolean) => {
                            Metadata::String(text.into())
                        }
                        None if wants_text || is_quoted => Metadata::String(text.into()),
                        _ => Metadata::non_text(&text).unwrap_or_else(|| Metadata::String(text.into())),
                    };
                    (value, shape, span.start)
                }
                Event::SequenceStart(..) | Event::MappingStart(..) if open.len() < limits::METADATA_DEPTH as usize => {
                    let is_list = matches!(event, Event::SequenceStart(..));
                    let value = if is_list {
                        Metadata::List(Vec::new())
                    } else {
                        Metadata::Map(Vec::with_capacity(USUAL_KEYS))
                    };
                    open.push(Open { value, shape, start: span.start, key: None });
                    continue;
                }
                Event::SequenceStart(..) | Event::MappingStart(..) => {
                    return Err(vec![problem(span.start, "this is nested too deeply")]);
                }
                Event::Alias(_) => return Err(vec![problem(span.start, "metadata takes no aliases")]),
                Event::SequenceEnd | Event::MappingEnd
                    if let Some(Open { mut value, shape, start, .. }) = open.pop() =>
                {
                    problems.extend(sort_keys(&mut value).map(|message| problem(start, message)));
                    (value, shape, start)
                }
                _ => continue,
            };
            if !(is_piece && open.is_empty()) {
                problems.extend(shape.objection_to(&value).map(|message| problem(start, message)));
            }
            match &mut *open {
                [Open { key: Some(key), .. }, Open { value: Metadata::List(_), .. }]
                    if key.as_str() == Some(KERNELS) =>
                {
                    keep(value);
                }
                [.., Open { value: Metadata::List(items), .. }] => items.push(value),
                [.., Open { value: Metadata::Map(entries), key, .. }] => match key.take() {
                    Some(key) => entries.push((key, value)),
                    None => *key = Some(value),
                },
                _ if root.is_some() => problems.push(problem(start, "metadata is one document")),
                _ => root = Some(value),
            }
        }
        let whole = |message: &str| Problem { line: 0, column: 0, message: message.into() };
        let mut root = root.ok_or_else(|| vec![whole("the metadata is empty")])?;
        if flavor == Flavor::Pal && number_registers(&mut root).is_none() {
            problems.push(whole(
                "`amdpal.pipelines` must list maps, and each key of `.registers` must start with a number",
            ));
        }
        if problems.is_empty() { Ok(root) } else { Err(problems) }
    }
}

pub(super) fn sort_keys(value: &mut Metadata) -> Option<String> {
    let Metadata::Map(entries) = value else { return None };
    if entries.iter().any(|(key, _)| matches!(key, Metadata::List(_) | Metadata::Map(_) | Metadata::Float(_))) {
        return Some("the keys of a map must be words or integers".into());
    }
    entries.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
    let pair = entries.windows(2).find(|pair| pair[0].0 == pair[1].0)?;
    Some(format!(
        "this map has the key `{}` twice",
        pair[0].0.as_str().map_or_else(|| format!("{:?}", pair[0].0), str::to_owned)
    ))
}

/// The value of `key`, which starts as `default` if the map lacks it.
fn entry<'a>(map: &'a mut Metadata, key: &str, default: Metadata) -> Option<&'a mut Metadata> {
    let (Metadata::Map(entries), key) = (map, Metadata::String(key.into())) else { return None };
    let index = entries.partition_point(|(own, _)| *own < key);
    if entries.get(index).is_none_or(|(own, _)| *own != key) {
        entries.insert(index, (key, default));
    }
    Some(&mut entries[index].1)
}

/// PAL's first pipeline always has registers. Their keys are numbers, which source may follow with a name.
fn number_registers(root: &mut Metadata) -> Option<()> {
    let Metadata::List(pipelines) = entry(root, "amdpal.pipelines", Metadata::List(Vec::new()))? else { return None };
    if pipelines.is_empty() {
        pipelines.push(Metadata::Map(Vec::new()));
    }
    let registers = entry(&mut pipelines[0], ".registers", Metadata::Map(Vec::new()))?;
    let Metadata::Map(entries) = registers else { return None };
    for (key, _) in entries {
        if let Some(text) = key.as_str() {
            *key = Metadata::Integer(Metadata::non_text(text.split(' ').next()?)?.as_integer()?);
        }
    }
    sort_keys(registers).is_none().then_some(())
}
