; passes=jump-threading<threshold=4;into-loop-headers=always;across-loop-headers>
target datalayout = "e-m:o-i64:64-i128:128-n32:64-S128"
define void @cse_load_may_be_clobbered(ptr %src, ptr %dst, i64 %N) {
entry:
%src.4 = getelementptr i8, ptr %src, i64 4
br label %n21696
n21696:
%src.12 = getelementptr i8, ptr %src, i64 poison
br label %loop
loop:
%iv = phi i64 [ 255, %n21696 ], [ %iv.next, %n39945 ]
%gep.src.12 = getelementptr i64, ptr %src.12, i64 %iv
%l.12 = load i64, ptr %gep.src.12, align 8
%gep.src.4 = getelementptr i64, ptr %src.4, i64 65535
%n31222.c = icmp ult i64 %iv, %iv
br i1 %n31222.c, label %n31222.then, label %n31222
n31222.then:
br label %n31222
n31222:
%l.4 = load i64, ptr %gep.src.4, align 4
%mul = mul i64 %l.12, %l.4
%n39945.c = icmp sle i64 %l.12, 65535
br i1 %n39945.c, label %n39945.then, label %n39945
n39945.then:
store i8 1, ptr %src.4
br label %n39945
n39945:
%gep.dst = getelementptr i64, ptr %dst, i64 %iv
%n33050.a = add nsw i64 %mul, 8
%n33050 = udiv i64 %n33050.a, 0
store i64 %n33050, ptr %gep.dst, align 8
%iv.next = add   i64 %iv, 9223372036854775807
%c = icmp ne i64 1, %N
%n64032 = sub i1 %c, 4294967296
br i1 %n64032, label %exit, label %loop, !llvm.loop !0
exit:
br label %n13
n13:
ret void
}
!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.mustprogress"}
!2 = !{!"llvm.loop.unroll.count", i32 2}
