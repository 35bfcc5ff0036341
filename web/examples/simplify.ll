; passes: loop-simplify,lcssa
define i32 @collatz(i32 %start) {
entry:
  %trivial = icmp ult i32 %start, 2
  br i1 %trivial, label %exit, label %loop

loop:
  %n = phi i32 [ %start, %entry ], [ %up, %odd ], [ %half, %even ]
  %is.odd = trunc i32 %n to i1
  br i1 %is.odd, label %odd, label %even

odd:
  %tripled = mul i32 %n, 3
  %up = add i32 %tripled, 1
  br label %loop, !llvm.loop !0

even:
  %half = lshr i32 %n, 1
  %more = icmp ugt i32 %half, 1
  br i1 %more, label %loop, label %exit, !llvm.loop !0

exit:
  %last = phi i32 [ %start, %entry ], [ %half, %even ]
  ret i32 %last
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
