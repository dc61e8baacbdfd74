//! An answer, on its way from a worker to the browser.

use hyper::StatusCode;
use maud::Markup;
use std::io::{self, Write};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

pub const HTML: &str = "text/html; charset=utf-8";
pub const TEXT: &str = "text/plain; charset=utf-8";

pub struct Reply {
    pub status: StatusCode,
    pub media_type: String,
    /// For a redirection, its address.
    pub body: String,
    /// Whether the worker now holds a file, and so is worth keeping.
    pub holds_file: bool,
}

impl Reply {
    pub fn new(media_type: &str, body: impl Into<String>) -> Self {
        Self { status: StatusCode::OK, media_type: media_type.into(), body: body.into(), holds_file: false }
    }

    pub fn redirect(address: String) -> Self {
        Self::new(TEXT, address).with_status(StatusCode::SEE_OTHER)
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub fn send(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{} {} {} {}", self.status.as_u16(), self.holds_file, self.body.len(), self.media_type)?;
        out.write_all(self.body.as_bytes())?;
        out.flush()
    }

    /// There is none if the worker has ended.
    pub async fn receive(from: &mut (impl AsyncBufRead + Unpin)) -> Option<Self> {
        let (mut head, mut body) = (String::new(), String::new());
        from.read_line(&mut head).await.ok()?;
        let [status, holds_file, length, media_type] = head.trim_end().splitn(4, ' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let length: u64 = length.parse().ok()?;
        from.take(length).read_to_string(&mut body).await.ok().filter(|&read| read as u64 == length)?;
        Some(Self { status: status.parse().ok()?, holds_file: holds_file == "true", ..Self::new(media_type, body) })
    }
}

impl From<Markup> for Reply {
    fn from(page: Markup) -> Self {
        Self::new(HTML, page.into_string())
    }
}
