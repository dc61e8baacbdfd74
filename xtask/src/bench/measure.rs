//! The time and memory of whole processes.

use anyhow::{Context, Result, bail};
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// A run shorter than this is repeated more often, as its time is noisier.
const SHORT_RUN: Duration = Duration::from_millis(50);
const SHORT_RUN_FACTOR: usize = 10;

#[derive(Clone, Copy)]
pub struct Cost {
    /// The median of the wall time.
    pub milliseconds: f64,
    pub peak_mebibytes: f64,
}

/// Runs two commands in turns, which spreads the machine's changing load over both. Each has to exit with `code`.
pub fn in_turns(mut commands: [Command; 2], code: i32, runs: usize, scratch: &Path) -> Result<[Cost; 2]> {
    let warm_ups = [peak(&commands[0], code, scratch)?, peak(&commands[1], code, scratch)?];
    let runs = if warm_ups.iter().all(|run| run.0 < SHORT_RUN) { runs * SHORT_RUN_FACTOR } else { runs };
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..2 * runs {
        times[turn % 2].push(time(&mut commands[turn % 2], code, scratch)?);
    }
    Ok([0, 1].map(|side| Cost {
        milliseconds: times[side].select_nth_unstable(runs / 2).1.as_secs_f64() * 1e3,
        peak_mebibytes: warm_ups[side].1,
    }))
}

fn time(command: &mut Command, code: i32, scratch: &Path) -> Result<Duration> {
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| File::create(scratch.join(name)));
    command.current_dir(scratch).stdin(Stdio::null()).stdout(stdout?).stderr(stderr?);
    let start = Instant::now();
    let status = command.status().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    let elapsed = start.elapsed();
    if status.code() != Some(code) {
        let said = fs::read(scratch.join("stderr"))?;
        bail!("{status}: {}", String::from_utf8_lossy(&said).lines().next().unwrap_or_default());
    }
    Ok(elapsed)
}

/// Measured through GNU time, as a direct child would start with this process's peak.
fn peak(command: &Command, code: i32, scratch: &Path) -> Result<(Duration, f64)> {
    let figure = scratch.join("peak");
    let mut meter = Command::new("time");
    meter.args(["-q", "-f", "%M", "-o"]).arg(&figure).arg(command.get_program()).args(command.get_args());
    meter.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let elapsed = time(&mut meter, code, scratch)?;
    Ok((elapsed, fs::read_to_string(figure)?.trim().parse::<f64>()? / 1024.0))
}
