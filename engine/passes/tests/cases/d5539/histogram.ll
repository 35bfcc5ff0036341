; The limit is read before the loop and again on every trip, and the store may overwrite it.
; The loop has two blocks, and its latch goes back when the test is false.
define void @histogram(ptr %text, ptr %counts, ptr %limit) {
start:
  %initial = load i64, ptr %limit, align 8
  store i64 %initial, ptr %limit, align 8
  br label %read

read:
  %at = phi ptr [ %text, %start ], [ %after, %bump ]
  %cap = load i64, ptr %limit, align 8
  %byte = load i8, ptr %at, align 1
  %wide = zext i8 %byte to i64
  %bin = and i64 %wide, %cap
  %is.end = icmp eq i8 %byte, 0
  br i1 %is.end, label %stop, label %bump

bump:
  %cell = getelementptr i64, ptr %counts, i64 %bin
  store i64 %wide, ptr %cell, align 8
  %after = getelementptr i8, ptr %at, i64 1
  %is.newline = icmp eq i8 %byte, 10
  br i1 %is.newline, label %stop, label %read, !llvm.loop !0

stop:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 2}
