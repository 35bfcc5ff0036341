; Counts down, and skips the work while more than 10 are left. There, the latch test is known to pass.
define i32 @drain(i32 %amount) {
start:
  br label %top
top:
  %left = phi i32 [ %amount, %start ], [ %fewer, %bottom ]
  %bits = phi i32 [ 1, %start ], [ %kept, %bottom ]
  %plenty = icmp sgt i32 %left, 10
  br i1 %plenty, label %bottom, label %mix
mix:
  %mixed = xor i32 %bits, %left
  br label %bottom
bottom:
  %kept = phi i32 [ %bits, %top ], [ %mixed, %mix ]
  %fewer = add nsw i32 %left, -1
  %last = icmp slt i32 %left, 2
  br i1 %last, label %done, label %top, !llvm.loop !0
done:
  ret i32 %kept
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 2}
