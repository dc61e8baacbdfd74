//! Reading the constraint string of inline assembly.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Output,
    Input,
    Label,
    Clobber,
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub kind: Kind,
    /// Whether the operand is the address of the value.
    pub is_indirect: bool,
    /// For an output, the input that is tied to it in each alternative.
    tied: Vec<Option<usize>>,
}

impl Constraint {
    pub fn has_argument(&self) -> bool {
        self.kind == Kind::Input || (self.kind == Kind::Output && self.is_indirect)
    }
}

/// The constraints in `text`, or else the position of the first that is malformed.
pub fn parse(text: &[u8]) -> Result<Vec<Constraint>, usize> {
    let mut all = Vec::new();
    for piece in text.split(|&byte| byte == b',').filter(|_| !text.is_empty()) {
        let constraint = parse_one(piece, &mut all).ok_or(all.len())?;
        all.push(constraint);
    }
    Ok(all)
}

fn parse_one(piece: &[u8], earlier: &mut [Constraint]) -> Option<Constraint> {
    let (kind, rest) = match piece {
        [b'~', rest @ ..] => (Kind::Clobber, rest.starts_with(b"{").then_some(rest)?),
        [b'=', rest @ ..] => (Kind::Output, rest),
        [b'!', rest @ ..] => (Kind::Label, rest),
        _ => (Kind::Input, piece),
    };
    let is_indirect = rest.starts_with(b"*");
    let rest = &rest[usize::from(is_indirect)..];
    let (modifiers, mut codes) = rest.split_at(rest.iter().position(|byte| !b"&%#*".contains(byte))?);
    match modifiers {
        b"" | b"%" => {}
        b"&" | b"&%" | b"%&" if kind == Kind::Output => {}
        _ => return None,
    }
    let (position, mut alternative) = (earlier.len(), 0);
    while let Some(&first) = codes.first() {
        let length = match first {
            b'{' => codes.iter().position(|&byte| byte == b'}')? + 1,
            b'^' => 3,
            b'@' => 2 + char::from(*codes.get(1)?).to_digit(10)? as usize,
            b'0'..=b'9' => {
                let digits = codes.iter().take_while(|byte| byte.is_ascii_digit()).count();
                let output = earlier.get_mut(std::str::from_utf8(&codes[..digits]).ok()?.parse::<usize>().ok()?)?;
                let is_pair = output.kind == Kind::Output && kind == Kind::Input;
                let is_free = *output.tied.get_mut(alternative)?.get_or_insert(position) == position;
                (is_pair && is_free).then_some(digits)?
            }
            _ => 1,
        };
        alternative += usize::from(first == b'|');
        codes = codes.get(length..)?;
    }
    Some(Constraint { kind, is_indirect, tied: vec![None; alternative + 1] })
}
