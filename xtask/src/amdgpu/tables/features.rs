//! Features, processors, and the conditions under which an instruction exists.

use super::records::{Record, Records, arguments, definition};
use irloom_amdgpu::table::{FeatureSet, step};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

/// The decoder's groups of instructions: those that win when bits are ambiguous come first, and each has the
/// feature that marks its generation. The records' own conditions often leave that one out.
const NAMESPACES: &[(&str, &str)] = &[
    ("GFX10_B", "FeatureGFX10"),
    ("GFX80_UNPACKED", "FeatureGCN3Encoding"),
    ("GFX9_DL", "FeatureGCN3Encoding"),
    ("GFX940", "FeatureGFX940Insts"),
    ("GFX90A", "FeatureGFX90AInsts"),
    ("GFX8", "FeatureGCN3Encoding"),
    ("GFX9", "FeatureGCN3Encoding"),
    ("GFX950", "FeatureGFX950Insts"),
    ("GFX10", "FeatureGFX10"),
    ("GFX1250", "FeatureGFX1250Insts"),
    ("GFX1250_FAKE16", "FeatureGFX1250Insts"),
    ("GFX12", "FeatureGFX12"),
    ("GFX12_FAKE16", "FeatureGFX12"),
    ("GFX12W64", "FeatureGFX12"),
    ("GFX11", "FeatureGFX11"),
    ("GFX11_FAKE16", "FeatureGFX11"),
    ("GFX11W64", "FeatureGFX11"),
];

/// The place of a record's group in [`NAMESPACES`].
pub fn namespace_rank(record: &Record) -> usize {
    NAMESPACES.iter().position(|(name, _)| *name == record.text("DecoderNamespace")).unwrap_or(NAMESPACES.len())
}

/// Whether a group holds the spellings without register halves, which come second.
pub fn is_fallback(rank: usize) -> bool {
    NAMESPACES.get(rank).is_some_and(|(name, _)| name.ends_with("FAKE16"))
}

pub struct Features<'a> {
    records: &'a Records<'a>,
    /// The number of each feature, by the name of its record.
    numbers: HashMap<String, u16>,
    /// The record of each feature, by the name that users write.
    by_name: BTreeMap<String, String>,
}

impl<'a> Features<'a> {
    pub fn new(records: &'a Records<'a>) -> Self {
        let by_name: BTreeMap<String, String> = records
            .of_class("SubtargetFeature")
            .map(|feature| (feature.text("Name").into(), feature.name().into()))
            .collect();
        let numbers = by_name.values().cloned().zip(0..).collect();
        Self { records, numbers, by_name }
    }

    fn add(&self, feature: &str, set: &mut FeatureSet) {
        let number = usize::from(self.numbers[feature]);
        set[number / 32] |= 1 << (number % 32);
        self.records.get(feature).links("Implies").for_each(|implied| self.add(implied, set));
    }

    fn closure<'n>(&self, features: impl IntoIterator<Item = &'n str>) -> FeatureSet {
        let mut set = FeatureSet::default();
        features.into_iter().for_each(|feature| self.add(feature, &mut set));
        set
    }

    pub fn features(&self) -> BTreeMap<String, FeatureSet> {
        self.by_name.iter().map(|(name, record)| (name.clone(), self.closure([record.as_str()]))).collect()
    }

    pub fn processors(&self) -> BTreeMap<String, FeatureSet> {
        let processors = self.records.of_class("Processor");
        processors.map(|processor| (processor.text("Name").into(), self.closure(processor.links("Features")))).collect()
    }

    /// How many conditions the assembler puts on an instruction or an alias.
    pub fn condition_count(&self, record: &Record) -> usize {
        record.links("Predicates").filter(|name| self.records.get(name).flag("AssemblerMatcherPredicate")).count()
    }

    /// The condition of an instruction or an alias, in postfix.
    pub fn condition(&self, record: &Record) -> Vec<u16> {
        // The oldest image instructions serve gfx6 and gfx7 too.
        let generation = NAMESPACES.get(namespace_rank(record)).filter(|_| !record.flag("MIMG"));
        let mut steps = vec![generation.map_or(step::TRUE, |(_, feature)| self.numbers[*feature])];
        for predicate in record.links("Predicates").map(|name| self.records.get(name)) {
            if predicate.flag("AssemblerMatcherPredicate") {
                self.translate(predicate.field("AssemblerCondDag"), &mut steps);
                steps.push(step::AND);
            }
        }
        steps.push(step::END);
        steps
    }

    fn translate(&self, test: &Value, steps: &mut Vec<u16>) {
        let join = match definition(&test["operator"]) {
            "" => return steps.push(self.numbers[definition(test)]),
            "any_of" => step::OR,
            _ => step::AND,
        };
        steps.push(step::TRUE);
        steps.extend((join == step::OR).then_some(step::NOT));
        for (argument, _) in arguments(test) {
            self.translate(argument, steps);
            steps.push(join);
        }
        steps.extend((definition(&test["operator"]) == "not").then_some(step::NOT));
    }
}
