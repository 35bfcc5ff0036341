source_filename = "every \22construct\22.c"
target datalayout = "e-m:e-p1:32:32-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl start"

%0 = type { i8 }
%node = type { i32, ptr, [2 x %0] }
%"packed pair" = type <{ i8, i64 }>
%hidden = type opaque

$shared = comdat any

$"other one" = comdat largest

@0 = private unnamed_addr constant [5 x i8] c"a\0A\\\22\00", align 1
@shared = linkonce_odr dso_local global %node { i32 -1, ptr @0, [2 x %0] [%0 { i8 1 }, %0 undef] }, section ".data.x", partition "p", comdat, align 8, !tag !0
@packed = weak hidden thread_local(initialexec) global %"packed pair" <{ i8 1, i64 ptrtoint (ptr @shared to i64) }>, comdat($"other one")
@far = external dllimport addrspace(1) externally_initialized global %hidden, code_model "large", no_sanitize_address #0
@zeros = common global [1000000 x double] zeroinitializer
@numbers = global { half, bfloat, float, float, float, double, double, x86_fp80, fp128, ppc_fp128, i128, i1, {} } { half 0xH3E00, bfloat 0xRC000, float 5.000000e-01, float 0x3FB99999A0000000, float 0x7FF0000020000000, double -0.000000e+00, double 1.000000e+300, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000, i128 -170141183460469231731687303715884105728, i1 true, {} zeroinitializer }
@expressions = global { ptr, i32, ptr, ptr, ptr, ptr, ptr, i64, ptr } { ptr getelementptr inbounds nuw inrange(-4, 8) (i8, ptr @shared, i64 4), i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @shared to i64), i64 ptrtoint (ptr @0 to i64)) to i32), ptr addrspacecast (ptr addrspace(1) @far to ptr), ptr blockaddress(@branches, %target), ptr dso_local_equivalent @print, ptr no_cfi @print, ptr ptrauth (ptr @print, i32 1, i64 7), i64 ptrtoaddr (ptr @0 to i64), ptr inttoptr (i64 16 to ptr) }

@alias = internal alias i8, getelementptr (i8, ptr @shared, i64 1)

@chosen = ifunc void (), ptr @resolver

; Function Attrs: nofree memory(read, argmem: readwrite)
declare !tag !4 extern_weak noundef i32 @print(ptr noalias readonly captures(none), ...) #1

; Function Attrs: allocsize(1) alignstack(16) uwtable(sync) vscale_range(1,16)
declare cc200 void @attributes(ptr sret(%node) align 8 dereferenceable(32), i32 range(i32 -1, 5), float nofpclass(nan inf), ptr initializes((0, 4), (8, 12)), target("spirv.Image", i8, 1) "a"="b", <vscale x 2 x i64>) #2

declare i32 @personality(...)

define internal ptr @resolver() section ".text.r" align 16 gc "shadow-stack" prefix i32 1 prologue i8 2 {
  ret ptr null
}

define fastcc i32 @arithmetic(i32 %a, float %"a float", <4 x i32> %v, ptr %p, i32 %0) local_unnamed_addr {
  %2 = add nuw nsw i32 %a, %0
  %3 = udiv exact i32 %2, 3
  %4 = or disjoint i32 %3, 1
  %5 = fneg fast float %"a float"
  %6 = fmul nnan contract float %5, 2.000000e+00
  %7 = fcmp ninf ult float %6, %5
  %8 = icmp samesign sle <4 x i32> %v, splat (i32 7)
  %9 = select i1 %7, i32 %4, i32 poison
  %10 = freeze i32 %9
  %11 = zext nneg i32 %10 to i64
  %12 = trunc nuw i64 %11 to i8
  %13 = sitofp i8 %12 to double
  %14 = extractelement <4 x i32> %v, i64 1
  %15 = insertelement <4 x i32> %v, i32 %14, i32 0
  %16 = shufflevector <4 x i32> %15, <4 x i32> undef, <2 x i32> <i32 1, i32 1>
  %17 = bitcast <2 x i32> %16 to i64
  %18 = insertvalue %node undef, i8 %12, 2, 1, 0
  %19 = extractvalue %node %18, 0
  %20 = getelementptr nusw %node, ptr %p, <4 x i32> %v, i32 1
  %21 = va_arg ptr %p, i32
  ret i32 %21
}

define void @memory(ptr %p, i64 %n) {
entry:
  %one = alloca %node, align 8
  %many = alloca inalloca i8, i64 %n, align 16, addrspace(1)
  %x = load volatile i64, ptr %p, align 8, !range !5, !custom !6
  %y = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic volatile i32 %y, ptr %p seq_cst, align 4
  fence acq_rel
  %pair = cmpxchg weak volatile ptr %p, i32 0, i32 1 release monotonic, align 4
  %old = atomicrmw uinc_wrap ptr %p, i32 1 monotonic, align 4
  %r = notail call noundef i32 (ptr, ...) @print(ptr nonnull @0, i32 %old) #3 [ "deopt"(i64 %x), "empty"() ]
  call void asm sideeffect alignstack inteldialect "mov $0, 1", "r,~{memory}"(i32 %r)
  ret void
}

define i32 @forward(ptr %p, ...) {
  %r = musttail call i32 (ptr, ...) @print(ptr %p, ...)
  ret i32 %r
}

define void @branches(i32 %x, ptr %p) {
entry:
  switch i32 %x, label %loop [
    i32 1, label %loop
    i32 -2, label %target
  ], !prof !7

loop:                                             ; preds = %loop, %entry, %entry
  %i = phi i32 [ 0, %entry ], [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %x
  br i1 %more, label %loop, label %"1st exit", !llvm.loop !8

"1st exit":                                       ; preds = %loop
  indirectbr ptr %p, [label %target, label %0]

target:                                           ; preds = %target, %"1st exit", %entry
  callbr void asm "", "!i"()
          to label %0 [label %target]

0:                                                ; preds = %target, %"1st exit"
  ret void

dead:                                             ; No predecessors!
  br label %end

end:                                              ; preds = %dead
  unreachable
}

define void @landing() personality ptr @personality {
entry:
  invoke void @chosen()
          to label %done unwind label %pad

pad:                                              ; preds = %entry
  %e = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [1 x ptr] [ptr @shared]
  resume { ptr, i32 } %e

done:                                             ; preds = %entry
  ret void
}

define void @funclets() personality ptr @personality {
entry:
  invoke void @chosen()
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %entry
  %switch = catchswitch within none [label %catch] unwind label %cleanup

catch:                                            ; preds = %dispatch
  %caught = catchpad within %switch [ptr null, i32 64]
  catchret from %caught to label %done

cleanup:                                          ; preds = %dispatch
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind to caller

done:                                             ; preds = %catch, %entry
  ret void
}

define void @debug(i32 %x) !dbg !10 {
  %slot = alloca i32, align 4, !DIAssignID !11
    #dbg_assign(i32 poison, !12, !DIExpression(), !11, ptr %slot, !DIExpression(), !13)
    #dbg_value(!DIArgList(i32 %x, i32 1), !12, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !13)
    #dbg_label(!14, !13)
  ret void, !dbg !13
}

attributes #0 = { "key"="value" }
attributes #1 = { nofree memory(read, argmem: readwrite) }
attributes #2 = { allocsize(1) alignstack=16 uwtable(sync) vscale_range(1,16) }
attributes #3 = { nounwind }

!llvm.module.flags = !{!1}
!llvm.dbg.cu = !{!2}

!0 = !{!"x"}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!3 = !DIFile(filename: "a.c", directory: "")
!4 = !{}
!5 = !{i64 0, i64 9}
!6 = !{null}
!7 = !{!"branch_weights", i32 1, i32 2, i32 3}
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.unroll.count", i32 4}
!10 = distinct !DISubprogram(name: "debug", scope: !3, file: !3, line: 3, flags: DIFlagPrototyped | DIFlagNoReturn, spFlags: DISPFlagDefinition, unit: !2)
!11 = distinct !DIAssignID()
!12 = !DILocalVariable(name: "x", scope: !10)
!13 = !DILocation(line: 4, column: 2, scope: !10)
!14 = !DILabel(scope: !10, name: "here", file: !3, line: 5)
