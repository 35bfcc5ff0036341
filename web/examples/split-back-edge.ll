; passes: break-crit-edges,loop-rotate
define i32 @countdown(i32 %start) {
entry:
  br label %loop

loop:
  %left = phi i32 [ 12, %entry ], [ %next, %loop ]
  %acc = phi i32 [ %start, %entry ], [ %acc.next, %loop ]
  %tripled = mul i32 %acc, 3
  %acc.next = xor i32 %tripled, %start
  %next = add nsw i32 %left, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %exit, !llvm.loop !0

exit:
  ret i32 %acc.next
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
