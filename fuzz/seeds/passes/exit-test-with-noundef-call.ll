; passes=loop-simplify
define void @f(i8 %n, i8 %m) {
entry:
  %huge = shl i8 1, %n
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %first = icmp ugt i8 %n, 7
  br i1 %first, label %exit, label %second
second:
  %bound = call noundef i8 @llvm.umin.i8(i8 %huge, i8 %m)
  %done = icmp eq i8 %i, %bound
  br i1 %done, label %exit, label %latch
latch:
  %next = add i8 %i, 1
  br label %head
exit:
  ret void
}
