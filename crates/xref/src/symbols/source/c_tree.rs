//! The definitions in a syntax tree of C or C++. The two grammars name their nodes alike.

use super::c_macros::looks_like_macro;
use super::outline::{Outline, Role};
use super::sketch::{Sketch, visit_nodes};
use crate::symbols::Kind;
use tree_sitter::Node;

/// What a node is directly in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    File,
    Class,
    Function,
}

struct Harvest<'a> {
    sketch: &'a Sketch,
    source: &'a [u8],
    outline: &'a mut Outline,
}

/// What a declarator comes down to.
struct Declared<'t> {
    /// The name, with its qualifiers.
    name: Node<'t>,
    /// The parameters, if it declares a function rather than a pointer to one.
    parameters: Option<Node<'t>>,
}

pub fn harvest(root: Node, sketch: &Sketch, source: &[u8], outline: &mut Outline) {
    let mut harvest = Harvest { sketch, source, outline };
    visit_nodes(root, Within::File, |node, within| Some(harvest.visit(node, within)));
}

fn declared(declarator: Node) -> Option<Declared> {
    let (mut node, mut parameters) = (declarator, None);
    loop {
        match node.kind() {
            "function_declarator" => parameters = node.child_by_field_name("parameters"),
            "pointer_declarator" | "reference_declarator" | "array_declarator" => parameters = None,
            "init_declarator" | "parenthesized_declarator" | "attributed_declarator" | "variadic_declarator" => {}
            _ => {
                // A conversion operator has its parameters inside its name.
                let own = || last_part(node).child_by_field_name("declarator")?.child_by_field_name("parameters");
                return Some(Declared { name: node, parameters: parameters.or_else(own) });
            }
        }
        node = node.child_by_field_name("declarator").or_else(|| node.named_child(0))?;
    }
}

/// A name without its qualifiers and template arguments.
fn last_part(mut name: Node) -> Node {
    loop {
        let inner = match name.kind() {
            "destructor_name" | "dependent_name" => name.named_child(0),
            "pointer_type_declarator" => name.child_by_field_name("declarator"),
            _ => name.child_by_field_name("name"),
        };
        let Some(inner) = inner else { return name };
        name = inner;
    }
}

impl Harvest<'_> {
    fn define(&mut self, name: Node, kind: Kind) {
        let name = last_part(name);
        if name.kind() == "structured_binding_declarator" {
            name.named_children(&mut name.walk()).for_each(|part| self.define(part, kind));
        } else if name.kind().ends_with("identifier") && !name.is_missing() {
            self.outline.define(self.sketch.span(name).start, kind);
        }
    }

    fn define_field(&mut self, node: Node, field: &str, kind: Kind) {
        for found in node.children_by_field_name(field, &mut node.walk()).filter_map(declared) {
            self.define(found.name, kind);
        }
    }

    fn define_parameters(&mut self, list: Option<Node>) {
        let Some(list) = list else { return };
        for parameter in list.named_children(&mut list.walk()) {
            match (parameter.kind(), parameter.named_child(0)) {
                ("identifier", _) => self.define(parameter, Kind::Parameter),
                (kind, Some(name)) if kind.ends_with("type_parameter_declaration") => {
                    let is_unnamed = parameter.child_by_field_name("default_type") == Some(name);
                    if !is_unnamed {
                        self.define(name, Kind::Parameter);
                    }
                }
                _ => self.define_field(parameter, "declarator", Kind::Parameter),
            }
        }
    }

    fn function(&mut self, node: Node, within: Within) -> Option<()> {
        let Declared { name, parameters } = declared(node.child_by_field_name("declarator")?)?;
        let mut spelling = self.sketch.span(name);
        if let Some(list) = parameters.map(|list| self.sketch.span(list)).filter(|list| list.start < spelling.end) {
            spelling.end = list.start.max(spelling.start);
        }
        self.outline.add_region(self.sketch.span(node), Role::Function, spelling);
        // `TEST(Suite, Case) { … }` defines neither `TEST` nor its arguments.
        let has_type = node.child_by_field_name("type").is_some();
        if !has_type && within != Within::Class && looks_like_macro(&self.source[spelling.range()]) {
            return None;
        }
        let is_method = within == Within::Class || name.kind() == "qualified_identifier";
        self.define_parameters(Some(parameters?));
        self.define(name, if is_method { Kind::Method } else { Kind::Function });
        Some(())
    }

    /// Defines the variables of a declaration: not its prototypes, nor what is `extern`.
    fn variables(&mut self, node: Node, kind: Kind) {
        let mut cursor = node.walk();
        let is_extern = node.named_children(&mut cursor).any(|child| self.sketch.text(child) == b"extern");
        for declarator in node.children_by_field_name("declarator", &mut cursor) {
            if let Some(Declared { name, parameters: None }) = declared(declarator)
                && (!is_extern || declarator.kind() == "init_declarator")
            {
                self.define(name, kind);
            }
        }
    }

    fn visit(&mut self, node: Node, within: Within) -> Within {
        let field = |name| node.child_by_field_name(name);
        let kind = node.kind();
        if matches!(
            kind,
            "compound_statement"
                | "for_statement"
                | "for_range_loop"
                | "if_statement"
                | "while_statement"
                | "switch_statement"
                | "catch_clause"
                | "lambda_expression"
                | "template_declaration"
        ) {
            self.outline.add_block(self.sketch.span(node));
        }
        match kind {
            // In a function, this is `f<T>() = 0`.
            "function_definition" if within == Within::Function && field("body").is_none() => {}
            "function_definition" => {
                self.function(node, within);
                return Within::Function;
            }
            "lambda_expression" => {
                self.define_parameters(field("declarator").and_then(|it| it.child_by_field_name("parameters")));
                return Within::Function;
            }
            "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => {
                let Some(body) = field("body") else { return within };
                if let Some(name) = field("name") {
                    self.define(name, Kind::Type);
                    self.outline.add_region(self.sketch.span(body), Role::Container, self.sketch.span(last_part(name)));
                }
                return Within::Class;
            }
            "compound_statement" => return Within::Function,
            "declaration" | "field_declaration" => match within {
                Within::File => self.variables(node, Kind::Global),
                Within::Class => self.variables(node, Kind::Member),
                Within::Function => self.variables(node, Kind::Local),
            },
            "catch_clause" => self.define_parameters(field("parameters")),
            "template_parameter_list" => self.define_parameters(Some(node)),
            "type_definition" => self.define_field(node, "declarator", Kind::Type),
            "alias_declaration" | "concept_definition" => self.define_field(node, "name", Kind::Type),
            "namespace_alias_definition" => self.define_field(node, "name", Kind::Namespace),
            "enumerator" => self.define_field(node, "name", Kind::Member),
            "for_range_loop" => self.define_field(node, "declarator", Kind::Local),
            "lambda_capture_initializer" => self.define_field(node, "left", Kind::Local),
            "labeled_statement" if within == Within::Function => self.define_field(node, "label", Kind::Label),
            _ => {}
        }
        within
    }
}
