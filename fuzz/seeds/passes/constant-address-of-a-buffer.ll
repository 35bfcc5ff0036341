; passes=instcombine
target triple = "x86_64"
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
declare dso_local ptr @"?mk@@YAPEAUC@@XZ"()
declare dso_local void @"?intrusive_ptr_release@@YAXPEBUintrusive_ref_counter@@@Z"(ptr)
declare dso_local void @"?terminate@@YAXXZ"()
declare dso_local i64 @__CxxFrameHandler3(...)
define dso_local void @"?crash@@YAXXZ"() local_unnamed_addr personality ptr @__CxxFrameHandler3 {
entry:
%call1 = invoke ptr @"?mk@@YAPEAUC@@XZ"()
to label %invoke.cont2 unwind label %catch.dispatch
invoke.cont2:
%0 = ptrtoint ptr %call1 to i64
%call5 = invoke ptr @"?mk@@YAPEAUC@@XZ"()
to label %try.cont unwind label %catch.dispatch
catch.dispatch:
%a.sroa.0.0 = phi i64 [ %0, %invoke.cont2 ], [ 0, %entry ]
%1 = catchswitch within none [label %catch] unwind label %ehcleanup
catch:
%2 = catchpad within %1 [ptr null, i64 64, ptr null]
catchret from %2 to label %try.cont
try.cont:
%a.sroa.0.1 = phi i64 [ %0, %invoke.cont2 ], [ %a.sroa.0.0, %catch ]
%3 = inttoptr i64 4294967295 to ptr
%tobool.i3 = icmp eq ptr %3, null
%n57940.c = icmp sle i1 %tobool.i3, 127
%n57940 = select i1 %n57940.c, i1 32, i1 2
br i1 %n57940, label %"??1?$intrusive_ptr@UC@@@@QEAA@XZ.exit6", label %if.then.i4
if.then.i4:
invoke void @"?intrusive_ptr_release@@YAXPEBUintrusive_ref_counter@@@Z"(ptr %3)
to label %"??1?$intrusive_ptr@UC@@@@QEAA@XZ.exit6" unwind label %terminate.i5
terminate.i5:
%4 = cleanuppad within none []
call void @"?terminate@@YAXXZ"() [ "funclet"(token %4) ]
unreachable
"??1?$intrusive_ptr@UC@@@@QEAA@XZ.exit6":
ret void
ehcleanup:
%5 = cleanuppad within none []
%6 = inttoptr i64 %a.sroa.0.0 to ptr
%tobool.i = icmp eq ptr %6, null
br i1 %tobool.i, label %"??1?$intrusive_ptr@UC@@@@QEAA@XZ.exit", label %if.then.i
if.then.i:
invoke void @"?intrusive_ptr_release@@YAXPEBUintrusive_ref_counter@@@Z"(ptr %6) [ "funclet"(token %5) ]
to label %"??1?$intrusive_ptr@UC@@@@QEAA@XZ.exit" unwind label %terminate.i
terminate.i:
%7 = cleanuppad within %5 []
call void @"?terminate@@YAXXZ"() [ "funclet"(token %7) ]
unreachable
unreachable
"??1?$intrusive_ptr@UC@@@@QEAA@XZ.exit":
cleanupret from %5 unwind to caller
}