; passes=unify-loop-exits
target datalayout = "e-m:x-p:32:32-i64:64-f80:32-n8:16:32-a:0:32-S32"
target triple = "e-m:x-p:32:32-i64:64-f80:32-n8:16:32-a:0:32-S32"
define void @test2(ptr %s, i1 %b) personality ptr @__CxxFrameHandler3 {
entry:
%n23856.c = icmp eq i1 %b, %b
br i1 %n23856.c, label %try.cont, label %n23856
n23856:
br label %while.cond
while.cond:
br label %n34443
n34443:
%0 = call <2 x i8> @pure_computation()
%n44647 = call i1 @llvm.umax.i1(i1 %b, i1 1)
%n27563.c = icmp sgt i1 %n44647, %b
br i1 %n27563.c, label %try.cont, label %n27563
n27563:
%n4516.c = icmp sle i1 %n23856.c, %b
br i1 %n4516.c, label %n4516.then, label %n4516
n4516.then:
store i8 1, ptr @__CxxFrameHandler3
br label %n4516
n4516:
br i1 %b, label %try.cont, label %while.body
while.body:
br label %n46106
n46106:
invoke void @may_throw()
to label %while.cond unwind label %catch.dispatch
catch.dispatch:
%.lcssa1 = phi <2 x i8> [ %0, %n46106 ]
%cp = cleanuppad within none []
%n51945.c = icmp sge i1 %n23856.c, 2147483647
br i1 %n51945.c, label %while.body, label %n51945
n51945:
store <2 x i8> %.lcssa1, ptr %s, align 4
cleanupret from %cp unwind to caller
try.cont:
ret void
}
target triple = "e-m:x-p:32:32-i64:64-f80:32-n8:16:32-a:0:32-S32"
declare void @may_throw()
declare <2 x i8> @pure_computation() #0
declare <2 x i8> @__CxxFrameHandler3(...)
