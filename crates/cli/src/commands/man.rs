//! Manual pages, from the definitions that `--help` has.

use crate::arguments::{Arguments, Common};
use crate::output::{Content, failure, produce};
use crate::{Exit, usage_error};
use clap::{Command, CommandFactory};
use irloom::Report;
use std::path::{Path, PathBuf};
use std::{fs, iter};

#[derive(clap::Args)]
pub struct Man {
    /// The command whose page to print [default: the page of irloom itself]
    command: Option<String>,
    /// Write every page into this folder, such as ~/.local/share/man/man1
    #[arg(long, conflicts_with = "command")]
    folder: Option<PathBuf>,
}

fn page(command: &Command) -> clap_mangen::Man {
    clap_mangen::Man::new(command.clone()).source(concat!("irloom ", env!("CARGO_PKG_VERSION")))
}

fn write(page: &clap_mangen::Man, path: &Path, report: &mut Report) {
    produce(None, path, Content::Text, report, |_, out| page.render(out));
}

pub fn man(common: &Common, Man { command, folder }: &Man) -> Exit {
    let (mut irloom, mut report) = (Arguments::command().disable_help_subcommand(true), Report::default());
    irloom.build();
    match (folder, command) {
        (Some(folder), _) => {
            report.diagnostics.extend(fs::create_dir_all(folder).err().and_then(|error| failure(folder, &error)));
            for page in iter::once(&irloom).chain(irloom.get_subcommands()).map(page) {
                if !report.has_errors() {
                    write(&page, &folder.join(page.get_filename()), &mut report);
                }
            }
        }
        (None, Some(name)) => match irloom.find_subcommand(name) {
            Some(command) => write(&page(command), Path::new("-"), &mut report),
            None => return usage_error(format!("there is no page for `{name}`; `irloom man` lists the pages")),
        },
        (None, None) => write(&page(&irloom), Path::new("-"), &mut report),
    }
    common.messages().show("irloom", &[], &report)
}
