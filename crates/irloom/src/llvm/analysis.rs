//! Facts about a body or a module, computed on demand. They hold until it changes.
//!
//! ```
//! use irloom::llvm::analysis::*;
//! use irloom::llvm::{BlockId, Value};
//!
//! let text = r#"
//! declare i1 @ready(ptr)
//!
//! define void @wait(ptr %device) !dbg !1 {
//!   br label %poll
//! poll:
//!   %ok = call i1 @ready(ptr %device), !dbg !DILocation(line: 7, scope: !1)
//!   br i1 %ok, label %done, label %poll
//! done:
//!   ret void
//! }
//!
//! !llvm.module.flags = !{!0}
//! !0 = !{i32 2, !"Debug Info Version", i32 3}
//! !1 = distinct !DISubprogram(name: "wait", file: !DIFile(filename: "wait.c", directory: ""))
//! "#;
//! let module = irloom::File::from_bytes("wait.ll", text)?.llvm()?;
//!
//! // Who calls `@ready`, and from where in the source?
//! let ready = Callee::Global(module.find_global("ready").unwrap());
//! let call = CallGraph::new(&module).calls_to(ready)[0];
//! let body = module[call.caller].body().unwrap();
//! let place = source_locations(&module, body.location(call.inst).unwrap()).next().unwrap();
//! assert_eq!((place.file, place.line), (&b"wait.c"[..], 7));
//!
//! // The call is in one loop, and the function cannot return without making it.
//! let (block, predecessors) = (body.block_of(call.inst), Predecessors::new(body));
//! let loops = Loops::new(&predecessors, &Dominators::new(body, &predecessors));
//! assert_eq!(loops.around(block).count(), 1);
//! assert!(PostDominators::new(body, &predecessors).post_dominates(block, BlockId::ENTRY));
//!
//! // Nothing else uses `%device`.
//! assert!(Uses::new(body).of(Value::argument(0)).iter().all(|one| one.user == call.inst));
//! # Ok::<(), irloom::Error>(())
//! ```

pub use irloom_llvm_ir::analysis::*;
