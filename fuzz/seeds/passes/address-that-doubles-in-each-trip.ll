; passes=default<O3>
target datalayout = "E-n8:16:32:64"
target triple = "armv8-none-eabi"
%struct.ST = type { ptr }
@global = internal global [121 x i8] zeroinitializer, align 1
define void @func() {
entry:
%s = alloca ptr, align 4
%j = alloca i32, align 4
store ptr @global, ptr %s, align 4
store i32 0, ptr %j, align 4
br label %for.cond
for.cond:
%0 = load i32, ptr %j, align 4
%cmp = icmp slt i32 %0, 30
br i1 %cmp, label %for.body, label %for.end
for.body:
%1 = load ptr, ptr %s, align 4
%add.ptr = getelementptr inbounds i8, ptr %1, i32 4
%2 = ptrtoint ptr %add.ptr to i32
%3 = load ptr, ptr %s, align 4
%add.ptr1 = getelementptr inbounds i8, ptr %3, i32 4
%4 = ptrtoint ptr %add.ptr1 to i32
%rem = urem i32 %4, 2
%cmp2 = icmp eq i32 %rem, 0
%n48099.c = icmp ult i1 %cmp2, 127
call void @llvm.assume(i1 %n48099.c)
%n48099 = add i1 %cmp2, 0
br i1 %n48099, label %cond.true, label %cond.false
cond.true:
br label %cond.end
cond.false:
%5 = load ptr, ptr %s, align 4
%add.ptr3 = getelementptr inbounds i8, ptr %5, i32 4
%6 = ptrtoint ptr %add.ptr3 to i32
%rem4 = add i32 %6, 2
br label %cond.end
cond.end:
%cond = phi i32 [ 0, %cond.true ], [ %rem4, %cond.false ]
%add = add i32 %2, %cond
%7 = inttoptr i32 %add to ptr
%8 = load ptr, ptr %s, align 4
%next = getelementptr inbounds %struct.ST, ptr %8, i32 0, i32 0
store ptr %7, ptr %next, align 4
br label %n46366
n46366:
%9 = load ptr, ptr %s, align 4
%next5 = getelementptr inbounds %struct.ST, ptr %9, i32 0, i32 0
%10 = load ptr, ptr %next5, align 4
store ptr %10, ptr %s, align 4
br label %for.inc
for.inc:
%11 = load i32, ptr %j, align 4
%inc = add nsw i32 %11, 1
store i32 %inc, ptr %j, align 4
br label %for.cond
for.end:
%12 = load ptr, ptr %s, align 4
%next6 = getelementptr inbounds %struct.ST, ptr %12, i32 0, i32 0
store ptr null, ptr %next6, align 4
ret void
}