; passes=unify-loop-exits,default<O2>
declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32) #1
define void @f_uadd(ptr %a) !dbg !5 {
entry:
br label %for.body, !dbg !8
for.cond.cleanup:
ret void, !dbg !9
for.body:
%i.04 = phi i32 [ 0, %entry ], [ %2, %cont ], !dbg !10
%idxprom = sext i32 %i.04 to i64, !dbg !11
%arrayidx = getelementptr  double, ptr %a, i64 %idxprom, !dbg !12
store i8 0, ptr %arrayidx, align 1, !dbg !13
%0 = tail call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %i.04, i32 1), !dbg !14
%1 = extractvalue { i32, i1 } %0, 1, !dbg !15
br i1 %1, label %trap, label %cont, !dbg !16, !nosanitize !7
trap:
tail call void @llvm.trap(), !dbg !17, !nosanitize !7
unreachable, !dbg !18, !nosanitize !7
cont:
%2 = extractvalue { i32, i1 } %0, 0, !dbg !19
%cmp = icmp slt i32 %2, 16, !dbg !20
br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !21
}
declare void @llvm.trap() #1
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { cold noreturn nounwind memory(inaccessiblemem: write) }
!llvm.dbg.cu = !{!0}
!llvm.debugify = !{!2, !3}
!llvm.module.flags = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "debugify", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "eliminatesat.ll", directory: "/")
!2 = !{i32 22}
!3 = !{i32 0}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = distinct !DISubprogram(name: "f_uadd", line: "f_uadd", scope: null, file: !1, line: 1, type: !6, scopeLine: 1, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!9 = !DILocation(line: 2, column: 1, scope: !17)
!6 = !DISubroutineType(types: !7)
!7 = !{}
!8 = !DILocation(line: 1, column: 1, scope: !5)
!10 = !DILocation(line: 3, column: 1, scope: !5)
!11 = !DILocation(line: 4, column: 1, scope: !5)
!12 = !DILocation(line: 5, column: 1, scope: !5)
!14 = !DILocation(line: 7, column: 1, scope: !5)
!13 = !DILocation(line: 6, column: 1, scope: !5)
!16 = !DILocation(line: 9, column: 1, scope: !5)
!15 = !DILocation(line: 8, column: 1, scope: !5)
!17 = !DILocation(line: 10, column: 1, scope: !5)
!18 = !DILocation(line: 11, column: 1, scope: !5)
!19 = !DILocation(line: 12, column: 1, scope: !5)
!21 = !DILocation(line: 14, column: 1, scope: !5)
!20 = !DILocation(line: 13, column: 1, scope: !5)
