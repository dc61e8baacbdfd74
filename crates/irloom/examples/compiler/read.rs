//! From text to nested lists.

/// A word or a list, and where it starts.
pub struct Form<'a> {
    pub line: u32,
    pub column: u32,
    /// Empty for a list.
    pub word: &'a str,
    pub items: Vec<Form<'a>>,
}

impl Form<'_> {
    pub fn error(&self, message: impl std::fmt::Display) -> String {
        format!("{}:{}: {message}", self.line, self.column)
    }
}

pub fn forms(source: &str) -> Result<Vec<Form<'_>>, String> {
    let (mut open, mut items) = (Vec::new(), Vec::new());
    for (text, line) in source.lines().zip(1..) {
        let code = text.split(';').next().unwrap_or_default();
        let mut rest = code.trim_start();
        while let Some(first) = rest.chars().next() {
            let ends_word = |next: char| next.is_whitespace() || next == '(' || next == ')';
            let (word, after) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()).max(1));
            let form = Form { line, column: (code.len() - rest.len() + 1) as u32, word, items: Vec::new() };
            match first {
                '(' => open.push((form, std::mem::take(&mut items))),
                ')' => {
                    let (list, outer) = open.pop().ok_or_else(|| form.error("this closes nothing"))?;
                    let list = Form { word: "", items: std::mem::replace(&mut items, outer), ..list };
                    items.push(list);
                }
                _ => items.push(form),
            }
            rest = after.trim_start();
        }
    }
    open.pop().map_or(Ok(items), |(list, _)| Err(list.error("this is never closed")))
}
