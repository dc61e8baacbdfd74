//! `irloom serve`.

use crate::arguments::Common;
use crate::family::{Families, Job};
use crate::{Exit, this_program};
use irloom::Report;
use irloom::graph::Graph;
use irloom_xref::web::{self, Root, Server, Subject, Tools};
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

const DEFAULT_PORT: u16 = 7410;
/// It is set for the processes that make the pages, which get the server's own command line.
const IS_WORKER: &str = "IRLOOM_SERVE_WORKER";

#[derive(clap::Args)]
pub struct Serve {
    /// The folder, or a single file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The port on 127.0.0.1; 0 is any free one [default: 7410 if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// How long one page may take
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    time_limit: Duration,
    #[command(flatten)]
    families: Families,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("expected a number above zero")
}

/// `check` and `cfg`, with the options of the command line.
struct Commands<'a>(&'a Common, &'a Families);

impl Commands<'_> {
    fn job<'a>(&self, &Subject { path, file, member, may_read }: &Subject<'a>) -> Job<'a> {
        let (name, bytes, input, format) = (file.name(), file.bytes(), file.input(), file.format());
        Job { path, name, bytes, input, format, strict: self.0.strict, member, may_read, last: false }
    }
}

impl Tools for Commands<'_> {
    fn check(&self, subject: &Subject) -> Report {
        let mut report = Report::default();
        self.1.check(&self.job(subject), &mut report);
        report
    }

    fn flow_graph(&self, subject: &Subject, function: &[u8]) -> Result<Graph, Report> {
        let mut report = Report::default();
        self.1.flow_graph(&self.job(subject), function, &mut report).ok_or(report)
    }
}

impl Serve {
    /// `words` is the command line after the program's name.
    pub fn run(&self, common: &Common, words: Vec<OsString>) -> Exit {
        let Self { path, port, time_limit, families } = self;
        let root = match Root::new(path) {
            Ok(root) => root,
            Err(error) => {
                return common.messages().show(&path.to_string_lossy(), &[], &crate::source::unreadable(&error).into());
            }
        };
        if std::env::var_os(IS_WORKER).is_some() {
            // It fails only when the server has gone.
            return web::work(&root, &Commands(common, families)).map_or(Exit::Failure, |()| Exit::Success);
        }
        let worker = move || {
            let mut command = this_program()?;
            command.args(&words).env(IS_WORKER, "1");
            Ok(command)
        };
        let server = port.map_or_else(|| Server::bind(DEFAULT_PORT).or_else(|_| Server::bind(0)), Server::bind);
        let Err(error) = server.and_then(|server| {
            // The pages are served even if nobody reads this.
            let _ = writeln!(io::stdout(), "Serving http://{}/ until Ctrl-C", server.address()?);
            server.run(worker, *time_limit)
        });
        let place = port.map_or(String::new(), |port| format!(" at port {port}"));
        common.messages().fail("irloom", "cannot-serve", format!("cannot serve{place}: {error}"))
    }
}
