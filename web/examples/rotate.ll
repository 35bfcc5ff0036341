; passes: lcssa,loop-rotate,instsimplify,simplifycfg
define i32 @squares(i32 %n) {
entry:
  br label %header

header:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit

body:
  %square = mul i32 %i, %i
  %sum.next = add i32 %sum, %square
  %i.next = add nsw i32 %i, 1
  br label %header, !llvm.loop !0

exit:
  ret i32 %sum
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
