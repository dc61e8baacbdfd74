use irloom::File;
use irloom::llvm::analysis::{
    CallGraph, Callee, Dominators, Loops, PostDominators, Predecessors, Uses, source_locations,
};
use irloom::llvm::{BlockId, Body, EntityRef, Module, Opcode};

#[allow(dead_code, reason = "the example's `main`")]
#[path = "../../examples/call_graph.rs"]
mod call_graph;

const CALLS: &str = include_str!("calls.ll");

fn parse(text: &str) -> Module {
    File::from_bytes("a.ll", text).unwrap().llvm().unwrap().value
}

fn main_of(module: &Module) -> &Body {
    module[module.find_global("main").unwrap()].body().unwrap()
}

/// Runs `check` on bodies of up to twelve blocks with random edges.
fn on_random_graphs(check: impl Fn(&Body, &Predecessors)) {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(1..=12);
        let mut block = |number| {
            let targets: Vec<_> =
                (0..random.usize(..4)).map(|_| format!("label %b{}", random.usize(..count))).collect();
            format!("b{number}: indirectbr ptr null, [{}]\n", targets.join(", "))
        };
        let module = parse(&format!("define void @main() {{\n{}}}", (0..count).map(&mut block).collect::<String>()));
        check(main_of(&module), &Predecessors::new(main_of(&module)));
    }
}

/// Whether a path that avoids `removed` leads from `from` to a block that `is_goal`.
fn leads(body: &Body, from: BlockId, removed: BlockId, is_goal: impl Fn(BlockId) -> bool) -> bool {
    let (mut seen, mut pending) = (vec![removed], vec![from]);
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            pending.extend(body.successors(block));
        }
    }
    seen[1..].iter().copied().any(is_goal)
}

#[test]
fn post_dominance_agrees_with_its_definition() {
    on_random_graphs(|body, predecessors| {
        let after = PostDominators::new(body, predecessors);
        let is_exit = |block| body.successors(block).next().is_none();
        for block in body.blocks() {
            assert_eq!(after.reaches_exit(block), leads(body, block, BlockId::new(99), is_exit));
            for other in body.blocks() {
                assert_eq!(after.post_dominates(other, block), !leads(body, block, other, is_exit));
            }
            let above = || body.blocks().filter(|&other| other != block && after.post_dominates(other, block));
            let nearest = above().find(|&near| above().all(|other| after.post_dominates(other, near)));
            assert_eq!(after.immediate(block), nearest.filter(|_| after.reaches_exit(block)));
        }
    });
}

#[test]
fn loops_agree_with_their_definition() {
    on_random_graphs(|body, predecessors| {
        let dominators = Dominators::new(body, predecessors);
        let loops = Loops::new(predecessors, &dominators);
        let live = || body.blocks().filter(|&block| dominators.is_reachable(block));
        for header in live() {
            let is_latch = |block| dominators.dominates(header, block) && body.successors(block).any(|to| to == header);
            let latches: Vec<_> = live().filter(|&block| is_latch(block)).collect();
            let found = loops.iter().find(|(_, one)| one.header == header);
            assert_eq!(found.map(|(_, one)| &one.latches), Some(&latches).filter(|latches| !latches.is_empty()));
            let Some((id, _)) = found else { continue };
            let expected: Vec<_> =
                live().filter(|&block| block == header || leads(body, block, header, is_latch)).collect();
            let mut blocks: Vec<_> = loops.blocks(id).collect();
            blocks.sort();
            assert_eq!(blocks, expected);
            assert!(body.blocks().filter(|&block| loops.around(block).any(|around| around == id)).eq(expected));
        }
    });
}

#[test]
fn uses_cover_results_blocks_and_globals() {
    let module = parse(
        "@g = global ptr null\ndefine void @main() {\n %p = load ptr, ptr @g\n store ptr %p, ptr @g\n \
         br label %end\nend:\n ret void\n}",
    );
    let body = main_of(&module);
    let (uses, insts) = (Uses::new(body), body.insts().map(|(id, _)| id).collect::<Vec<_>>());
    let users = |value: irloom::llvm::Value| uses.of(value).iter().map(|one| body[one.user].opcode).collect::<Vec<_>>();
    assert_eq!(users(module[module.find_global("g").unwrap()].address().into()), [Opcode::Load, Opcode::Store]);
    assert_eq!(users(insts[0].into()), [Opcode::Store]);
    assert_eq!(users(BlockId::new(1).into()), [Opcode::Br]);
    assert_eq!(users(insts[1].into()), []);
}

#[test]
fn calls_are_found_from_both_ends() {
    let module = parse(CALLS);
    let (graph, [main, log]) = (CallGraph::new(&module), ["main", "log"].map(|name| module.find_global(name).unwrap()));
    assert_eq!((graph.calls_from(main).len(), graph.calls_from(log).len()), (4, 0));
    assert_eq!(graph.calls_to(Callee::Global(log)), [graph.calls()[0], graph.calls()[3]]);
    assert_eq!(graph.calls_to(Callee::Indirect), [graph.calls()[1]]);
    assert_eq!(graph.calls_to(Callee::Global(main)), []);
}

#[test]
fn rings_in_debug_info_end_the_walk() {
    let module = parse(&CALLS.replace("scope: !5", "scope: !6").replace("scope: !3", "scope: !3, inlinedAt: !7"));
    let location = main_of(&module).location(EntityRef::new(0)).unwrap();
    let places: Vec<_> = source_locations(&module, location).take(100).collect();
    assert!(places.len() < 7);
    assert_eq!((places[0].subprogram, places[0].directory, places[0].column), (None, &b"/src"[..], 5));
}

#[test]
fn the_example_lists_calls_with_their_inlining() {
    let mut out = Vec::new();
    call_graph::list_file(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/calls.ll").as_ref(), &mut out).unwrap();
    assert_eq!(
        String::from_utf8(out).unwrap(),
        "main -> log at warn.h:3 in warn, inlined at main.c:20 in main\n\
         main -> (a pointer)\nmain -> (assembly)\nmain -> log\n"
    );
}
