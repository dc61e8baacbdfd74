; Debug-info nodes by themselves.
!llvm.module.flags = !{!99}
!llvm.dbg.cu = !{!90}
!used = !{!0}
!90 = distinct !DICompileUnit(language: DW_LANG_C, file: !91)
!91 = !DIFile(filename: "a.c", directory: "")
!92 = distinct !DISubprogram(name: "f", unit: !90, spFlags: DISPFlagDefinition)
!93 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!99 = !{i32 2, !"Debug Info Version", i32 3}

; --- valid: a node that nothing uses
!0 = !{}
!1 = !DILocation(scope: !91)

; ---
!0 = !DILocation(scope: !91)
; ^ error[debug-node]: `scope:` must be a subprogram or a lexical block

; ---
!0 = !DILocation(scope: !92, inlinedAt: !92)
; ^ error[debug-node]: `inlinedAt:` must be a `!DILocation`

; ---
!0 = !DILocation(scope: !DISubprogram(spFlags: 0))
; ^ error[debug-node]: code cannot lie in a subprogram that is only declared

; ---
!0 = !DILexicalBlock(scope: !92, column: 1)
; ^ error[debug-node]: a `column:` needs a `line:`

; ---
!0 = !DIExpression(DW_OP_LLVM_fragment, 0, 8, DW_OP_deref)
; ^ error[debug-expression]: this expression has an operation that is unknown, cut short or out of place

; ---
!0 = !GenericDINode(tag: 0)
; ^ error[debug-node]: a `!GenericDINode` cannot have the tag DW_TAG_null

; ---
!0 = !DIBasicType(tag: DW_TAG_member)
; ^ error[debug-node]: a `!DIBasicType` cannot have the tag DW_TAG_member

; ---
!0 = !DISubrange(count: 1, upperBound: 1)
; ^ error[debug-node]: `count:` and `upperBound:` exclude each other

; ---
!0 = !DISubrange(count: !91)
; ^ error[debug-node]: `count:` must be a number, a variable or an expression

; ---
!0 = !DIGenericSubrange(count: 1, lowerBound: 0)
; ^ error[debug-node]: `stride:` must be a variable or an expression

; ---
!0 = !DISubrangeType(baseType: !91)
; ^ error[debug-node]: `baseType:` must be a type

; ---
!0 = !DIFixedPointType(encoding: DW_ATE_signed, kind: Binary)
; ^ error[debug-node]: the `encoding:` of a fixed-point type must be `DW_ATE_signed_fixed` or `DW_ATE_unsigned_fixed`

; ---
!0 = !DIFixedPointType(encoding: DW_ATE_signed_fixed, kind: Rational, factor: 1)
; ^ error[debug-node]: a rational fixed-point type has no `factor:`

; ---
!0 = !DIFixedPointType(encoding: DW_ATE_signed_fixed, kind: Binary, numerator: 1)
; ^ error[debug-node]: only a rational fixed-point type has a `numerator:` and a `denominator:`

; ---
!0 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !"int")
; ^ error[debug-node]: `baseType:` must be a type

; ---
!0 = !DIDerivedType(tag: DW_TAG_variable, baseType: !93)
; ^ error[debug-node]: a `DW_TAG_variable` in a type needs `DIFlagStaticMember`

; ---
!0 = !DIDerivedType(tag: DW_TAG_member, baseType: !93, extraData: !91)
; ^ error[debug-node]: a member's `extraData:` must be a constant, a tuple of one, a string or a property

; ---
!0 = !DIDerivedType(tag: DW_TAG_ptr_to_member_type, baseType: !93, extraData: !91)
; ^ error[debug-node]: `extraData:` must be a type

; ---
!0 = !DIDerivedType(tag: DW_TAG_template_alias, baseType: !93, extraData: !91)
; ^ error[debug-node]: `extraData:` must be a tuple

; ---
!0 = !DIDerivedType(tag: DW_TAG_set_type, baseType: !DIBasicType(encoding: DW_ATE_float))
; ^ error[debug-node]: a set must be of an enumeration, a subrange or an integer type

; ---
!0 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !93, dwarfAddressSpace: 1)
; ^ error[debug-node]: only a pointer or a reference can have a `dwarfAddressSpace:`

; ---
!0 = !DICompositeType(tag: DW_TAG_array_type)
; ^ error[debug-node]: an array needs a `baseType:`

; ---
!0 = !DICompositeType(tag: DW_TAG_array_type, baseType: !93, flags: DIFlagVector)
; ^ error[debug-node]: the `elements:` of a vector must be one subrange

; ---
!0 = !DICompositeType(tag: DW_TAG_structure_type, elements: !{null})
; ^ error[debug-node]: each entry of `elements:` must be other than `null`

; ---
!0 = !DICompositeType(tag: DW_TAG_structure_type, templateParams: !{!93})
; ^ error[debug-node]: each entry of `templateParams:` must be a template parameter

; ---
!0 = !DICompositeType(tag: DW_TAG_structure_type, rank: 1)
; ^ error[debug-node]: only an array can have `rank:`

; ---
!0 = !DISubroutineType(types: !{!91})
; ^ error[debug-node]: each entry of `types:` must be a type or `null`

; ---
!0 = !DISubroutineType(types: null, flags: DIFlagLValueReference | DIFlagRValueReference)
; ^ error[debug-node]: `DIFlagLValueReference` and `DIFlagRValueReference` exclude each other

; ---
!0 = !DIFile(filename: "a", directory: "", checksumkind: CSK_MD5, checksum: "abc")
; ^ error[debug-node]: this kind of checksum has 32 hexadecimal digits

; ---
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !91)
; ^ error[debug-unit]: this compile unit is used, but `!llvm.dbg.cu` does not list it

; ---
!0 = !{}
; ^ error[debug-unit]: `!llvm.dbg.cu` lists only `!DICompileUnit`s
!llvm.dbg.cu = !{!0}

; ---
!0 = !{}
!llvm.dbg.sp = !{}
; ^ error[debug-unit]: `!llvm.dbg.sp` is not known, and names that start with `llvm.dbg.` are reserved

; ---
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !91, retainedTypes: !{!92})
; ^ error[debug-node]: a subprogram in `retainedTypes:` must be a declaration

; ---
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !91, enums: !{!DICompositeType(tag: DW_TAG_union_type)})
; ^ error[debug-node]: each entry of `enums:` must be an enumeration
; ^ it is this

; ---
!0 = !DISubprogram(line: 1, spFlags: 0)
; ^ error[debug-node]: a `line:` needs a `file:`

; ---
!0 = distinct !DISubprogram(spFlags: DISPFlagDefinition)
; ^ error[debug-node]: a subprogram that is a definition needs a `unit:`

; ---
!0 = !DISubprogram(unit: !90, spFlags: 0)
; ^ error[debug-node]: only a subprogram that is a definition can have a `unit:`

; ---
!0 = !DISubprogram(flags: DIFlagAllCallsDescribed, spFlags: 0)
; ^ error[debug-node]: only a definition can have `DIFlagAllCallsDescribed`

; ---
!0 = distinct !DISubprogram(unit: !90, spFlags: DISPFlagDefinition, declaration: !92)
; ^ error[debug-node]: the `declaration:` of a subprogram cannot be a definition

; ---
!0 = distinct !DISubprogram(unit: !90, spFlags: DISPFlagDefinition, retainedNodes: !{!DILocalVariable(scope: !92)})
; ^ error[debug-node]: a subprogram can retain only what lies in its own scope
; ^ this does not

; ---
!0 = !DIGlobalVariable(name: "g")
; ^ error[debug-node]: a variable that is defined needs a `type:`

; ---
!0 = !DIGlobalVariableExpression(var: !DIGlobalVariable(name: "g", type: !93), expr: !DIExpression(DW_OP_LLVM_fragment, 0, 32))
; ^ error[debug-expression]: a fragment cannot be the whole of its variable

; ---
!0 = !DILocalVariable(scope: !92, type: !DISubroutineType(types: null))
; ^ error[debug-node]: `type:` must be the type of a value
; ^ it is this

; ---
!0 = !DIModule(scope: null, name: "")
; ^ error[debug-node]: a `!DIModule` needs a name

; ---
!0 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !90, entity: !{})
; ^ error[debug-node]: `entity:` must be something that has a DWARF tag
; ^ it is this

; ---
!0 = !DIMacro(type: DW_MACINFO_start_file, name: "A")
; ^ error[debug-node]: a `!DIMacro` defines or undefines a name

; ---
!0 = !DIMacroFile(file: !91, nodes: !{!91})
; ^ error[debug-node]: each entry of `nodes:` must be a macro or a macro file
