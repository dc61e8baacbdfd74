//! The commands for the `amdgpu` family.

#![allow(clippy::result_large_err, reason = "no hot path returns a `Diagnostic`")]

mod facts;
mod link;
mod llvm_mc;

pub use llvm_mc::llvm_mc;

use crate::commands::no_function;
use crate::facts::Facts;
use crate::family::{Commands, Job, NoOptions, Out, reported};
use crate::output::Unloading;
use irloom::IncludeFolders;
use irloom::amdgpu::{self, Object, Options, Target, Triple, bundle};
use irloom::base::Place;
use irloom::graph::Graph;
use irloom::{Diagnostic, Format, Report};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "AMDGPU")]
pub struct Amdgpu {
    /// The processor or target id, such as gfx1100 or gfx90a:xnack+; in a bundle, only its code objects
    #[arg(long, value_name = "NAME", value_parser = processor)]
    mcpu: Option<String>,
    /// Features to turn on or off, such as +wavefrontsize64,-xnack
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, value_parser = features)]
    mattr: Vec<String>,
    /// The triple [default: the source's own, or amdgcn-amd-amdhsa]
    #[arg(long, value_parser = |text: &str| Triple::new(text).map_err(explain))]
    triple: Option<Triple>,
    /// A folder to search for included files
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<PathBuf>,
    /// Set a symbol before the first line
    #[arg(long, value_name = "NAME=VALUE", value_parser = definition)]
    defsym: Vec<(String, i64)>,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "AMDGPU")]
pub struct AsOptions {
    /// Write a loadable code object (.hsaco)
    #[arg(long)]
    link: bool,
    /// More sources and objects to link with FILE
    #[arg(value_name = "MORE", requires = "link")]
    more: Vec<PathBuf>,
}

fn explain(error: Diagnostic) -> String {
    [vec![error.message], error.help].concat().join("; ")
}

fn processor(text: &str) -> Result<String, String> {
    Target::new(text).map(|_| text.into()).map_err(explain)
}

fn features(text: &str) -> Result<String, String> {
    Target::new("generic").and_then(|target| target.with_features(text)).map(|_| text.into()).map_err(explain)
}

fn definition(text: &str) -> Result<(String, i64), String> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.into(), amdgpu::evaluate(value).map_err(explain)?))
}

/// Says that a finding is about the binary `name`, which is one of several.
fn within(name: &str, finding: Diagnostic) -> Diagnostic {
    let context = match &finding.place {
        Place::Binary { context, .. } => format!("`{name}`: {context}"),
        _ => format!("`{name}`"),
    };
    finding.in_binary(None, context)
}

impl Amdgpu {
    fn wave_size(&self, job: &Job, object: &Object) -> Option<u32> {
        job.format.stated_wave_size(&object.target, &self.mattr.join(","))
    }

    /// Source has been judged while it was assembled.
    fn check_binary(&self, job: &Job, object: &Object, report: &mut Report) {
        if !job.format.is_text() {
            report.diagnostics.extend(amdgpu::check(object, self.wave_size(job, object)).diagnostics);
        }
    }

    /// The object that source gives, or that a binary file is.
    fn object<'a>(&self, job: &Job<'a>, report: &mut Report) -> Option<Object<'a>> {
        if !job.format.is_text() {
            return reported(Object::read_for(job.bytes, self.mcpu.as_deref()), report);
        }
        let options = Options {
            processor: self.mcpu.as_deref(),
            features: &self.mattr.join(","),
            triple: self.triple.clone(),
            dialect: if job.strict { amdgpu::Dialect::Llvm } else { amdgpu::Dialect::Exact },
            symbols: &self.defsym,
            includes: Some(&IncludeFolders::new(job.path, &self.include).only(job.may_read)),
            ..Options::default()
        };
        let object;
        (object, *report) = amdgpu::assemble(job.bytes, &options);
        object
    }

    /// The members of a bundle that `--member` and `--mcpu` select.
    fn members<'a>(&self, job: &Job<'a>) -> Result<Vec<bundle::Member<'a>>, Diagnostic> {
        let mut members = bundle::members(job.bytes)?;
        let mut ids: Vec<_> = members.iter().map(|member| member.id.clone()).collect();
        let is_for = |id: &str, target: &str| {
            id.split_once(&format!("-{target}")).is_some_and(|(_, rest)| rest.is_empty() || rest.starts_with(':'))
        };
        members.retain(|member| {
            job.member.is_none_or(|name| name == member.id || name == member.name())
                && self.mcpu.as_ref().is_none_or(|target| is_for(&member.id, target))
        });
        if members.is_empty() {
            ids.sort();
            ids.dedup();
            let error = Diagnostic::error("no-such-member", "this file has no such code object");
            return Err(if ids.is_empty() {
                error
            } else {
                error.with_help(format!("its members are {}", ids.join(", ")))
            });
        }
        Ok(members)
    }

    /// Calls `visit` for the object of the input, or for each that a bundle has, with its name there.
    fn each_object(&self, job: &Job, report: &mut Report, mut visit: impl FnMut(Option<&str>, &Object, &mut Report)) {
        if !matches!(job.format, Format::Container(_)) {
            if let Some(object) = self.object(job, report) {
                visit(None, &object, report);
                job.discard(object);
            }
            return;
        }
        for member in reported(self.members(job), report).unwrap_or_default() {
            let (name, mut own) = (member.name(), Report::default());
            match Object::read(&member.bytes) {
                _ if member.is_bitcode() => {
                    own.push(Diagnostic::new(
                        irloom::Severity::Note,
                        "bitcode-member",
                        "this is bitcode, not yet a code object",
                    ));
                }
                Ok(object) => visit(Some(&name), &object, &mut own),
                Err(error) => own.push(error),
            }
            report.diagnostics.extend(own.diagnostics.into_iter().map(|finding| within(&name, finding)));
        }
    }
}

impl Commands for Amdgpu {
    type AsOptions = AsOptions;
    type DisOptions = NoOptions;

    fn extension(options: &AsOptions) -> &'static str {
        if options.link { "hsaco" } else { "o" }
    }

    fn exclusive(options: &AsOptions) -> Option<&'static str> {
        options.link.then_some("`--link` takes only AMDGPU source and code objects")
    }

    fn check(&self, job: &Job, report: &mut Report) {
        self.each_object(job, report, |_, object, report| self.check_binary(job, object, report));
    }

    fn assemble(&self, options: &AsOptions, job: &Job, report: &mut Report, out: Out) -> io::Result<()> {
        let member;
        let job = match job.format {
            Format::Container(family) => match self.members(job) {
                Ok(mut members) if members.len() == 1 => {
                    member = members.remove(0);
                    &Job { bytes: &member.bytes, format: Format::Binary(family), ..*job }
                }
                other => {
                    let several = Diagnostic::error("several-members", "this file has several code objects");
                    report.push(
                        other.err().unwrap_or(several.with_help("choose one with --member; `irloom info` lists them")),
                    );
                    return Ok(());
                }
            },
            _ => job,
        };
        if options.link {
            return self.link(job, &options.more, report, out);
        }
        let Some(object) = self.object(job, report) else { return Ok(()) };
        self.check_binary(job, &object, report);
        match object.linked {
            _ if report.has_errors() => {}
            true => out.write_all(job.bytes)?,
            false => object.write(out)?,
        }
        job.discard(object);
        Ok(())
    }

    fn disassemble(&self, _: &NoOptions, job: &Job, report: &mut Report, out: Out) -> io::Result<()> {
        let (out, mut written) = (&mut Unloading::new(job.input, out), Ok(()));
        self.each_object(job, report, |name, object, _| {
            let heading = name.map_or(String::new(), irloom::member_heading);
            let wave_size = self.wave_size(job, object);
            if written.is_ok() {
                written = out.write_all(heading.as_bytes()).and_then(|()| amdgpu::disassemble(object, wave_size, out));
            }
        });
        written
    }

    fn flow_graph(&self, job: &Job, name: &[u8], report: &mut Report) -> Option<Graph> {
        let mut graphs = Vec::new();
        self.each_object(job, report, |_, object, _| {
            graphs.extend(Graph::of_amdgpu(object, name, self.wave_size(job, object)));
        });
        match graphs.len() {
            _ if report.has_errors() => {}
            0 => report.push(no_function(name)),
            1 => return graphs.pop(),
            count => report.push(
                Diagnostic::error("ambiguous-function", format!("{count} code objects have this function"))
                    .with_help("choose one with --member or --mcpu; `irloom info` lists them"),
            ),
        }
        None
    }

    fn info(&self, job: &Job, report: &mut Report, facts: &mut Facts) {
        let mut members = Vec::new();
        self.each_object(job, report, |name, object, _| match name {
            Some(name) => {
                let mut member = facts.of_member();
                member.add("member", name);
                facts::add(&mut member, object);
                members.push(member);
            }
            None => {
                facts.add("format", if job.format.is_text() { "AMDGPU assembly" } else { "AMDGPU code object" });
                facts::add(facts, object);
            }
        });
        if !members.is_empty() {
            facts.add("format", "offload bundle");
            facts.add("bytes", job.bytes.len());
            facts.members(members);
        }
    }
}
