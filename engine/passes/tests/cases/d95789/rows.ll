; The inner loop has two blocks and counts up from 3. Only it has a hint, and its exit leads to the outer back edge.
declare void @visit(i64)
declare i1 @another_row()

define void @rows(i1 %quiet) {
start:
  br label %row
row:
  %go = call i1 @another_row()
  br i1 %go, label %cell, label %done
cell:
  %column = phi i64 [ 3, %row ], [ %right, %step ]
  %right = add nuw nsw i64 %column, 1
  br i1 %quiet, label %step, label %show
show:
  call void @visit(i64 %right)
  br label %step
step:
  %last = icmp eq i64 %right, 7
  br i1 %last, label %row.end, label %cell, !llvm.loop !0
row.end:
  br label %row
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
