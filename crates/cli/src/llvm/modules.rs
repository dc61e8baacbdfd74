//! The modules that a job is about.

use crate::family::{Job, reported};
use irloom::base::parallel;
use irloom::llvm::{self, Member, Module, text};
use irloom::{Diagnostic, Report};

/// How many names of members a message lists.
const LISTED: usize = 50;

/// The names of the only functions whose bodies a job looks at, or `None` for all.
pub type Wanted<'a> = Option<&'a [&'a [u8]]>;

fn parse(job: &Job, report: &mut Report) -> Module {
    let parsed = llvm::parse_named(job.name, job.bytes, text::Options::default().strict(job.strict));
    report.diagnostics.extend(parsed.diagnostics);
    parsed.module
}

fn decode(job: &Job, member: &Member<'_>, wanted: Wanted, report: &mut Report) -> Option<Module> {
    let options = text::Options::default().strict(job.strict);
    let module = wanted.map_or_else(|| member.read(options), |names| member.read_for(names, options));
    let (module, warnings) = reported(module, report)?;
    report.diagnostics.extend(warnings);
    Some(module)
}

fn with_list(error: Diagnostic, members: &[Member<'_>]) -> Diagnostic {
    let names = members.iter().take(LISTED).map(|member| format!("--member {:?}", member.name));
    names
        .chain((members.len() > LISTED).then(|| "`irloom info` lists them all".into()))
        .fold(error, Diagnostic::with_help)
}

/// The members that `--member` leaves.
fn chosen<'a>(job: &Job<'a>) -> Result<Vec<Member<'a>>, Report> {
    let members = llvm::members(job.bytes)?;
    match job.member.map(|name| (name, members.iter().find(|member| member.name == name))) {
        None => Ok(members),
        Some((_, Some(member))) => Ok(vec![member.clone()]),
        Some((name, None)) => {
            Err(with_list(Diagnostic::error("no-member", format!("no module is called {name:?}")), &members).into())
        }
    }
}

/// The module of a job that can have only one.
pub fn only(job: &Job, wanted: Wanted, report: &mut Report) -> Option<Module> {
    if job.format.is_text() {
        return Some(parse(job, report));
    }
    match &reported(chosen(job), report)?[..] {
        [member] => decode(job, member, wanted, report),
        members => {
            report.push(with_list(
                Diagnostic::error("several-modules", format!("this has {} modules; choose one", members.len())),
                members,
            ));
            None
        }
    }
}

/// Runs `work` on each module that can be read, side by side. It is told whether the module is the only one.
pub fn each<T: Send>(
    job: &Job,
    report: &mut Report,
    work: impl Fn(&Module, Option<&Member<'_>>, bool, &mut Report) -> T + Sync,
) -> Vec<T> {
    if job.format.is_text() {
        let module = parse(job, report);
        let result = work(&module, None, true, report);
        job.discard(module);
        return vec![result];
    }
    let members = reported(chosen(job), report).unwrap_or_default();
    let results = parallel::map(
        &members,
        || (),
        |(), member| {
            let mut found = Report::default();
            let module = decode(job, member, None, &mut found);
            let result = module.as_ref().map(|module| work(module, Some(member), members.len() == 1, &mut found));
            if members.len() == 1 {
                job.discard(module);
            }
            (result, found.diagnostics.into_iter().map(|diagnostic| member.add_name_to(diagnostic)).collect::<Vec<_>>())
        },
    );
    results.into_iter().filter_map(|(result, diagnostics)| (report.diagnostics.extend(diagnostics), result).1).collect()
}
