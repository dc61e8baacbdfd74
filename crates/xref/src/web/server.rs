//! Listening, and deciding whom to answer.

use super::link::Request;
use super::reply::{Reply, TEXT};
use super::workers::Workers;
use hyper::body::Incoming;
use hyper::header::{self, HeaderValue};
use hyper::http::uri::Authority;
use hyper::server::conn::http1;
use hyper::{Method, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

const SCRIPT: &str = "text/javascript; charset=utf-8";

const ASSETS: [(&str, &str, &str); 7] = [
    ("/assets/style.css", "text/css; charset=utf-8", include_str!("assets/style.css")),
    ("/assets/icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
    ("/assets/main.js", SCRIPT, include_str!("assets/main.js")),
    ("/assets/file.js", SCRIPT, include_str!("assets/file.js")),
    ("/assets/graph.js", SCRIPT, include_str!("assets/graph.js")),
    ("/assets/lines.js", SCRIPT, include_str!("assets/lines.js")),
    ("/assets/request.js", SCRIPT, include_str!("assets/request.js")),
];

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const ALWAYS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "private, no-cache"),
];

/// A script cannot see where a redirection leads. With this header, it gets the address as text.
const WANTS_ADDRESS: &str = "irloom-address";

/// A socket on the loopback interface.
#[derive(Debug)]
pub struct Server(TcpListener);

impl Server {
    /// Listens at `port` of 127.0.0.1, or for 0 at any port that is free.
    ///
    /// # Errors
    /// If the port is taken or forbidden.
    pub fn bind(port: u16) -> io::Result<Self> {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map(Self)
    }

    /// Where it listens.
    ///
    /// # Errors
    /// Those of the system.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// Answers until the process ends. `worker` makes the command of a process that runs [`work`](super::work), and
    /// such a process is stopped when a page takes it longer than `time_limit`.
    ///
    /// # Errors
    /// If it cannot start.
    pub fn run(
        self,
        worker: impl Fn() -> io::Result<Command> + Send + Sync + 'static,
        time_limit: Duration,
    ) -> io::Result<Infallible> {
        self.0.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.0)?;
            let workers = Arc::new(Workers::new(Box::new(worker), time_limit));
            tokio::spawn(workers.clone().retire_idle());
            loop {
                let Ok((stream, _)) = listener.accept().await else {
                    // There may be no file descriptor left for now.
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    continue;
                };
                let workers = workers.clone();
                let service = hyper::service::service_fn(move |request| answer(workers.clone(), request));
                let mut connection = http1::Builder::new();
                tokio::spawn(connection.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service));
            }
        })
    }
}

async fn answer(workers: Arc<Workers>, request: hyper::Request<Incoming>) -> hyper::http::Result<Response<String>> {
    let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
    let reply = if let Some((status, reason)) = refusal(&request) {
        Reply::new(TEXT, reason).with_status(status)
    } else if let Some((_, media_type, text)) = ASSETS.iter().find(|asset| asset.0 == request.uri().path()) {
        Reply::new(media_type, *text)
    } else {
        // These parts read a whole module or tree, which the lines of the file must not wait for.
        let parsed = Request::new(target);
        match parsed.file().filter(|_| !matches!(parsed.part(), "errors" | "graph")) {
            Some(file) => workers.ask_holder(file, target.into()).await,
            None => workers.ask_new(target).await,
        }
    };
    let mut response = Response::builder().status(reply.status).header(header::CONTENT_TYPE, reply.media_type);
    for (name, value) in ALWAYS {
        response = response.header(name, HeaderValue::from_static(value));
    }
    match reply.status {
        StatusCode::SEE_OTHER if request.headers().contains_key(WANTS_ADDRESS) => response.status(StatusCode::OK),
        StatusCode::SEE_OTHER => response.header(header::LOCATION, &reply.body),
        StatusCode::METHOD_NOT_ALLOWED => response.header(header::ALLOW, "GET, HEAD"),
        _ => response,
    }
    .header(header::VARY, WANTS_ADDRESS)
    .body(reply.body)
}

/// Why a request gets no answer, if it does not.
fn refusal(request: &hyper::Request<Incoming>) -> Option<(StatusCode, &'static str)> {
    let header = |name: &str| request.headers().get(name).map(HeaderValue::as_bytes);
    // Any site can point a name of its own at this machine, and its pages could then read these. Any port will do,
    // as a tunnel changes it.
    let is_local = |authority: &Authority| {
        !authority.as_str().contains('@')
            && ["localhost", "127.0.0.1", "[::1]"].iter().any(|name| authority.host().eq_ignore_ascii_case(name))
    };
    let has_local_host = match request.headers().get_all(header::HOST).iter().collect::<Vec<_>>()[..] {
        [host] => Authority::try_from(host.as_bytes()).is_ok_and(|host| is_local(&host)),
        _ => false,
    };
    let is_foreign = matches!(header("sec-fetch-site"), Some(b"cross-site" | b"same-site"));
    if !has_local_host || !request.uri().authority().is_none_or(is_local) {
        Some((StatusCode::FORBIDDEN, "irloom answers only to localhost, 127.0.0.1 and [::1].\n"))
    } else if is_foreign && header("sec-fetch-dest") != Some(b"document") {
        Some((StatusCode::FORBIDDEN, "Other sites may link to these pages, but not load them.\n"))
    } else if ![Method::GET, Method::HEAD].contains(request.method()) {
        Some((StatusCode::METHOD_NOT_ALLOWED, "These pages can only be read.\n"))
    } else {
        None
    }
}
