//! `irloom info`.

use super::run_on;
use crate::Exit;
use crate::arguments::{Common, Info};
use crate::facts::Facts;
use crate::output::{Content, produce};
use std::path::Path;

pub fn info(common: &Common, Info { file, json, families }: &Info) -> Exit {
    run_on(common, file, |job, report| {
        let mut facts = Facts::new(*json);
        families.info(job, report, &mut facts);
        produce(None, Path::new("-"), Content::Text, report, |_, out| out.write_all(&facts.finish()));
    })
}
