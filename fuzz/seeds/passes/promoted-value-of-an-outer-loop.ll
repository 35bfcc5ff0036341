; passes=licm
define void @f(ptr %p, i1 %c, i1 %d) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  br i1 %d, label %before, label %latch
before:
  br label %inner
inner:
  store i32 %next, ptr %p
  br i1 %c, label %more, label %exit
more:
  %v = load i32, ptr %p
  %again = icmp eq i32 %v, 9
  br i1 %again, label %inner, label %latch
latch:
  br label %outer
exit:
  ret void
}
