; Through %forced, the switch before the loop is known to enter it.
declare void @effect(i32)

define void @dispatch(i1 %force, i32 %mode, i32 %end) {
start:
  br i1 %force, label %forced, label %choose
forced:
  call void @effect(i32 0)
  br label %choose
choose:
  %kind = phi i32 [ 2, %forced ], [ %mode, %start ]
  switch i32 %kind, label %done [ i32 2, label %top ]
top:
  %at = phi i32 [ 0, %choose ], [ %next, %bottom ]
  call void @effect(i32 %at)
  br label %bottom
bottom:
  %next = add nuw i32 %at, 1
  %more = icmp ult i32 %next, %end
  br i1 %more, label %top, label %done
done:
  ret void
}
