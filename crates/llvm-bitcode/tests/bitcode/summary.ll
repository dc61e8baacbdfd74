source_filename = "summary"
target datalayout = "e"

@table = constant ptr @f
@n = internal global i32 0

@a = alias i32 (), ptr @f

declare void @outside()

define i32 @f() {
  call void @outside()
  %v = load i32, ptr @n, align 4
  ret i32 %v
}

^0 = module: (path: "summary", hash: (0, 0, 0, 0, 0))
^1 = gv: (name: "table", summaries: (variable: (module: ^0, flags: (linkage: external, visibility: default, notEligibleToImport: 0, live: 0, dsoLocal: 0, canAutoHide: 0, importType: definition), varFlags: (readonly: 1, writeonly: 0, constant: 1), refs: (^5)))) ; guid = 8539373648025336234
^2 = gv: (name: "n", summaries: (variable: (module: ^0, flags: (linkage: internal, visibility: default, notEligibleToImport: 0, live: 0, dsoLocal: 1, canAutoHide: 0, importType: definition), varFlags: (readonly: 1, writeonly: 1, constant: 0)))) ; guid = 10924854113568375781
^3 = gv: (name: "a", summaries: (alias: (module: ^0, flags: (linkage: external, visibility: default, notEligibleToImport: 0, live: 0, dsoLocal: 0, canAutoHide: 0, importType: definition), aliasee: ^5))) ; guid = 12157170054180749580
^4 = gv: (name: "outside") ; guid = 12882670254691647939
^5 = gv: (name: "f", summaries: (function: (module: ^0, flags: (linkage: external, visibility: default, notEligibleToImport: 0, live: 0, dsoLocal: 0, canAutoHide: 0, importType: definition), insts: 3, calls: ((callee: ^4)), refs: (readonly ^2)))) ; guid = 14740650423002898831
^6 = blockcount: 0
