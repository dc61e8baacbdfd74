//! The items of a Rust source, and the definitions in their syntax trees.

use super::lexer::Sort;
use super::outline::{Outline, Role};
use super::sketch::{Items, Sketch, visit_nodes};
use crate::symbols::Kind;
use tree_sitter::Node;

pub fn sketch(items: &mut Items) {
    let code = items.code;
    let begins_item = |at| code.at(at) == b"#" || (code.get(at).sort == Sort::Word && !code.is_name(at));
    // The index after the outermost group that is open, and the closing braces of macros around items.
    let (mut group_end, mut wrappers, mut at) = (0, Vec::new(), 0);
    while at < code.len() {
        let name = if code.at(at + 1) == b"::" { at + 2 } else { at };
        if at >= group_end && code.at(name + 1) == b"!" && code.at(name + 2) == b"{" && begins_item(name + 3) {
            wrappers.push(code.partner(name + 2));
            at = name + 3;
            continue;
        }
        if wrappers.pop_if(|closing| *closing == at).is_none() {
            items.sketch.push(code.get(at));
        }
        group_end = group_end.max(code.skip(at));
        let ends_item = match code.at(at) {
            b";" => true,
            b"}" => code.get(at + 1).sort != Sort::Punctuation || code.at(at + 1) == b"#",
            _ => false,
        };
        at += 1;
        if ends_item && at >= group_end && !matches!(code.at(at), b"else" | b"as") {
            items.finish_item();
        }
    }
    items.finish_item();
}

/// What the `name` of each kind of node is.
fn kind_of_item(node: &str, in_type: bool) -> Option<Kind> {
    Some(match node {
        "function_item" | "function_signature_item" if in_type => Kind::Method,
        "function_item" => Kind::Function,
        "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item" | "associated_type" => Kind::Type,
        "mod_item" => Kind::Namespace,
        "const_item" | "static_item" => Kind::Global,
        "macro_definition" => Kind::Macro,
        "enum_variant" | "field_declaration" => Kind::Member,
        "type_parameter" | "const_parameter" => Kind::Parameter,
        _ => return None,
    })
}

pub fn harvest(root: Node, sketch: &Sketch, _source: &[u8], outline: &mut Outline) {
    visit_nodes(root, false, |node, in_type| {
        let (kind, field) = (node.kind(), |name| node.child_by_field_name(name));
        if let Some(kind) = kind_of_item(kind, in_type)
            && let Some(name) = field("name").filter(|name| !name.is_missing())
        {
            outline.define(sketch.span(name).start, kind);
        }
        let bound = match kind {
            "parameter" => field("pattern").zip(Some(Kind::Parameter)),
            "closure_parameters" => Some((node, Kind::Parameter)),
            "let_declaration" | "let_condition" | "for_expression" => field("pattern").zip(Some(Kind::Local)),
            "match_pattern" => node.named_child(0).zip(Some(Kind::Local)),
            _ => None,
        };
        if let Some((pattern, kind)) = bound {
            bind(pattern, kind, sketch, outline);
        }
        match (kind, field("name"), field("body")) {
            ("function_item", Some(name), _) => {
                outline.add_region(sketch.span(node), Role::Function, sketch.span(name))
            }
            ("mod_item" | "trait_item" | "struct_item" | "enum_item" | "union_item", Some(name), Some(body)) => {
                outline.add_block(sketch.span(node));
                outline.add_region(sketch.span(body), Role::Container, sketch.span(name));
            }
            ("impl_item", _, Some(body)) => {
                let mut name = node;
                while let Some(part) = name.child_by_field_name("type").or_else(|| name.child_by_field_name("name")) {
                    name = part;
                }
                outline.add_block(sketch.span(node));
                outline.add_region(sketch.span(body), Role::Container, sketch.span(name));
            }
            (
                "block"
                | "closure_expression"
                | "for_expression"
                | "if_expression"
                | "while_expression"
                | "match_arm"
                | "function_signature_item",
                ..,
            ) => outline.add_block(sketch.span(node)),
            ("token_tree", ..) => return None,
            _ => {}
        }
        Some(matches!(kind, "impl_item" | "trait_item") || (in_type && kind == "declaration_list"))
    });
}

/// Defines the variables that a pattern binds. A name with a capital is taken for a variant or a constant.
fn bind(pattern: Node, kind: Kind, sketch: &Sketch, outline: &mut Outline) {
    visit_nodes(pattern, (), |node, ()| {
        let is_name = matches!(node.kind(), "identifier" | "shorthand_field_identifier");
        if is_name && sketch.text(node).first().is_some_and(|first| !first.is_ascii_uppercase()) {
            outline.define(sketch.span(node).start, kind);
        }
        (node.kind().ends_with("_pattern") || node.kind() == "closure_parameters").then_some(())
    });
}
