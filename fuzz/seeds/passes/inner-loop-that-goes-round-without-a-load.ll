; passes=fix-irreducible,default<O3>,loop-simplifycfg<no-fold-terminators>
%struct0 = type { i64, i64, i32, i64, i32 }
@g_60 = external dso_local global i16, align 1
@g_79 = external dso_local global { i16, i16 }, align 1
@g_315 = external dso_local global %struct0, align 1
@g_359 = external dso_local global %struct0, align 1
define internal void @func_34(ptr %agg.result, i32 %p_35, i32 %p_36, ptr %p_37, ptr %p_38) #0 {
entry:
%p_37.addr = alloca ptr, align 1
%n22039.c = icmp ne i32 %p_35, 4294967295
br i1 %n22039.c, label %n22039.then, label %n22039
n22039.then:
unreachable
n22039:
%cleanup.dest.slot = alloca i8, align 1
br label %n23131
n23131:
br label %lbl_898
lbl_898:
%n14125.c = icmp ule i32 %p_35, 256
br i1 %n14125.c, label %n14125.then, label %n14125
n14125.then:
br label %n14125
n14125:
br label %lbl_1111
lbl_1111:
%0 = load i32, ptr getelementptr inbounds (%struct0, ptr @g_359, i32 0, i32 4), align 1
%tobool1833 = icmp ne i32 %0, 0
br i1 %tobool1833, label %land.rhs1834, label %land.end1851, !invariant.load !{}
land.rhs1834:
store i16 0, ptr @g_60, align 1
%n21637.c = icmp ule i32 %p_36, 4294967296
br i1 %n21637.c, label %n14125.then, label %n21637
n21637:
br label %land.end1851
land.end1851:
%1 = load ptr, ptr %p_37.addr, align 1
%n30391.c = icmp ne i32 %0, %p_35
br i1 %n30391.c, label %n30391.then, label %n30391
n30391.then:
store i8 1, ptr %p_38
%n4451.c = icmp ugt i1 %tobool1833, 2147483647
br i1 %n4451.c, label %n30391.then, label %n4451
n4451:
br label %n30391
n30391:
%2 = load i32, ptr %1, align 1
%tobool2351 = icmp ne i32 %0, 0
%n25300 = sub nsw i1 %tobool2351, 0
br i1 %n25300, label %if.then2352, label %if.else3029
if.then2352:
%3 = load i16, ptr @g_79, align 1, !tbaa !1
%tobool3011 = icmp ne i16 %3, 0
call void @llvm.assume(i1 %tobool3011)
br label %n61433
n61433:
store i32 11, ptr %cleanup.dest.slot, align 1
br label %cleanup3097
if.else3029:
store i32 3, ptr getelementptr inbounds (%struct0, ptr @g_315, i32 0, i32 4), align 1
store i32 132, ptr %cleanup.dest.slot, align 1
br label %cleanup3097
cleanup3097:
%cleanup.dest3113 = load i32, ptr %cleanup.dest.slot, align 1
switch i32 %cleanup.dest3113, label %cleanup3402 [
i32 132, label %lbl_1111
i32 -128, label %lbl_898
]
cleanup3402:
%n59054.c = icmp slt i32 %p_36, 8
br i1 %n59054.c, label %if.else3029, label %n59054
n59054:
ret void
}
declare void @llvm.assume(i1 ) #1
attributes #0 = { "use-soft-float"="false" }
!llvm.ident = !{!0}
!0 = !{!"clang version 13.0.0"}
!1 = !{!2, !2, i64 0}
!2 = !{!"omnipotent char", !3, i64 0}
!3 = !{!"Simple C/C++ TBAA"}