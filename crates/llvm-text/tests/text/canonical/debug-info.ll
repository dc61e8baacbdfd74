source_filename = "loom.cpp"

@count = global i32 0, !dbg !0

define i32 @weave(i32 %n, i32 %m) !dbg !41 {
  %slot = alloca i32, align 4, !DIAssignID !56
    #dbg_declare(ptr %slot, !43, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_deref), !57)
    #dbg_assign(i32 poison, !60, !DIExpression(), !56, ptr %slot, !DIExpression(), !57)
    #dbg_value(!DIArgList(i32 %n, i32 %sum, i32 7), !40, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_LLVM_arg, 2, DW_OP_mul, DW_OP_stack_value), !57)
  %sum = add i32 %n, %m, !dbg !57
  %again = add i32 %sum, 1, !dbg !57
    #dbg_value(i32 %sum, !40, !DIExpression(DW_OP_LLVM_convert, 16, DW_ATE_signed, DW_OP_LLVM_fragment, 0, 16), !57)
    #dbg_value(!61, !40, !DIExpression(), !57)
    #dbg_label(!44, !57)
  store i32 %again, ptr %slot, align 4, !dbg !62
  ret i32 %sum, !dbg !65
}

!llvm.dbg.cu = !{!7}
!llvm.module.flags = !{!34, !35}
!others = !{!36, !45, !47, !48, !49, !50, !51, !52, !53, !54, !55}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "count", linkageName: "_count", scope: !2, file: !3, line: 1, type: !4, isLocal: false, isDefinition: true, align: 64, annotations: !5)
!2 = !DINamespace(name: "mill", scope: null, exportSymbols: true)
!3 = !DIFile(filename: "loom.cpp", directory: "/src", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "int count;\0A")
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !{!6}
!6 = !{!"tag", !"x"}
!7 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, producer: "by hand", isOptimized: true, flags: "-O1", runtimeVersion: 2, splitDebugFilename: "loom.dwo", emissionKind: FullDebug, enums: !8, retainedTypes: !13, globals: !26, imports: !27, macros: !30, dwoId: 18446744073709551615, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: None, rangesBaseAddress: true, sysroot: "/", sdk: "kit")
!8 = !{!9}
!9 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Way", scope: !2, file: !3, line: 2, baseType: !4, size: 32, flags: DIFlagEnumClass, elements: !10, identifier: "way")
!10 = !{!11, !12}
!11 = !DIEnumerator(name: "Warp", value: -1)
!12 = !DIEnumerator(name: "Weft", value: 340282366920938463463374607431768211455, isUnsigned: true)
!13 = !{!14}
!14 = distinct !DICompositeType(tag: DW_TAG_class_type, name: "Loom", file: !3, line: 3, size: 128, align: 64, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !15, vtableHolder: !14, templateParams: !23, identifier: "loom")
!15 = !{!16, !17, !19}
!16 = !DIDerivedType(tag: DW_TAG_member, name: "bits", scope: !14, file: !3, line: 4, baseType: !4, size: 3, offset: 64, flags: DIFlagPrivate | DIFlagBitField, extraData: i64 64)
!17 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !14, baseType: !18, size: 64)
!18 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64, dwarfAddressSpace: 0)
!19 = !DISubprogram(name: "weave", scope: !14, file: !3, line: 5, type: !20, scopeLine: 5, containingType: !14, virtualIndex: 2, thisAdjustment: -8, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual, thrownTypes: !22)
!20 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_LLVM_Swift, types: !21)
!21 = !{!4, !18, null}
!22 = !{!4}
!23 = !{!24, !25}
!24 = !DITemplateTypeParameter(name: "T", type: !4, defaulted: true)
!25 = !DITemplateValueParameter(name: "N", type: !4, value: i32 3)
!26 = !{!0}
!27 = !{!28}
!28 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "m", scope: !7, entity: !29, file: !3, line: 1)
!29 = !DIModule(scope: null, name: "Yarn", configMacros: "-DX", includePath: "/inc", apinotes: "notes", file: !3, line: 1, isDecl: true)
!30 = !{!31}
!31 = !DIMacroFile(line: 1, file: !3, nodes: !32)
!32 = !{!33}
!33 = !DIMacro(type: DW_MACINFO_define, line: 2, name: "X", value: "1")
!34 = !{i32 2, !"Debug Info Version", i32 3}
!35 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!36 = !DICompositeType(tag: DW_TAG_array_type, baseType: !4, size: 96, elements: !37)
!37 = !{!38, !39}
!38 = !DISubrange(count: 3, lowerBound: -1)
!39 = !DISubrange(upperBound: !40, stride: !DIExpression(DW_OP_constu, 4))
!40 = !DILocalVariable(name: "sum", scope: !41, file: !3, line: 12, type: !4)
!41 = distinct !DISubprogram(name: "weave", linkageName: "weave", scope: !14, file: !3, line: 9, type: !20, scopeLine: 10, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !7, declaration: !19, retainedNodes: !42, keyInstructions: true)
!42 = !{!43, !44}
!43 = !DILocalVariable(name: "this", arg: 1, scope: !41, type: !18, flags: DIFlagArtificial | DIFlagObjectPointer)
!44 = !DILabel(scope: !41, name: "out", file: !3, line: 13, column: 2)
!45 = !DICompositeType(tag: DW_TAG_array_type, baseType: !4, elements: !46, dataLocation: !DIExpression(DW_OP_push_object_address), allocated: !40, rank: 2)
!46 = !{!47}
!47 = !DIGenericSubrange(count: !40, lowerBound: 1, stride: 4)
!48 = !DIStringType(name: "text", stringLength: !40, size: 8, encoding: DW_ATE_ASCII)
!49 = !DICommonBlock(scope: !41, declaration: !1, name: "shared", file: !3, line: 3)
!50 = !DIObjCProperty(name: "width", file: !3, line: 4, setter: "setWidth:", getter: "width", attributes: 7, type: !4)
!51 = !GenericDINode(tag: DW_TAG_entry_point, header: "head", operands: {!4, null})
!52 = !DISubrangeType(name: "digit", file: !3, line: 2, size: 32, baseType: !4, lowerBound: i64 0, upperBound: i64 9)
!53 = !DIFixedPointType(name: "money", size: 32, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -1, denominator: -28)
!54 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !18, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 99, ptrAuthIsaPointer: false, ptrAuthAuthenticatesNullValues: true)
!55 = !DICompositeType(tag: DW_TAG_variant_part, scope: !14, size: 64, discriminator: !16)
!56 = distinct !DIAssignID()
!57 = !DILocation(line: 11, column: 65535, scope: !58)
!58 = !DILexicalBlockFile(scope: !59, file: !3, discriminator: 6)
!59 = distinct !DILexicalBlock(scope: !41, file: !3, line: 11, column: 3)
!60 = !DILocalVariable(name: "slot", scope: !41, file: !3, line: 11, type: !4, align: 32)
!61 = !{}
!62 = !DILocation(line: 0, scope: !63, inlinedAt: !64, isImplicitCode: true)
!63 = distinct !DISubprogram(name: "helper", scope: !3, file: !3, type: !20, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !7)
!64 = distinct !DILocation(line: 12, column: 5, scope: !59)
!65 = !DILocation(line: 4294967295, column: 1, scope: !41, atomGroup: 3, atomRank: 1)
