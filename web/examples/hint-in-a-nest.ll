; passes: loop-simplify,lcssa,loop-rotate
; The hint is the outer loop's, whose latch is the inner loop's test.
define i32 @outer_hint(i32 %n) {
entry:
  br label %outer

outer:
  %row = phi i32 [ 0, %entry ], [ %row.next, %inner ]
  %total = phi i32 [ 0, %entry ], [ %sum, %inner ]
  %row.next = add nsw i32 %row, 1
  %rows.left = icmp slt i32 %row, %n
  br i1 %rows.left, label %inner, label %exit

inner:
  %col = phi i32 [ 0, %outer ], [ %col.next, %inner.body ]
  %sum = phi i32 [ %total, %outer ], [ %sum.next, %inner.body ]
  %cols.left = icmp slt i32 %col, %row
  br i1 %cols.left, label %inner.body, label %outer, !llvm.loop !0

inner.body:
  %cell = xor i32 %row, %col
  %sum.next = add i32 %sum, %cell
  %col.next = add nsw i32 %col, 1
  br label %inner

exit:
  ret i32 %total
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
