declare i32 @work(i32)
declare i32 @personality(...)

define i32 @retry(i32 %n) personality ptr @personality {
entry:
  br label %try
try:
  %left = phi i32 [ %n, %entry ], [ %fewer, %catch ]
  %first = invoke i32 @work(i32 %left) to label %again unwind label %pad
again:
  %kept = phi i32 [ %first, %try ]
  %second = invoke i32 @work(i32 %first) to label %done unwind label %pad
pad:
  %where = phi i32 [ 1, %try ], [ %first, %again ]
  %caught = landingpad { ptr, i32 } catch ptr null
  %kind = extractvalue { ptr, i32 } %caught, 1
  %ours = icmp eq i32 %kind, %where
  br i1 %ours, label %catch, label %rethrow
catch:
  %fewer = sub i32 %left, 1
  %third = invoke i32 @work(i32 %fewer) to label %try unwind label %clean
clean:
  %other = landingpad { ptr, i32 } cleanup
  br label %rethrow
rethrow:
  %thrown = phi { ptr, i32 } [ %caught, %pad ], [ %other, %clean ]
  resume { ptr, i32 } %thrown
done:
  %sum = add i32 %kept, %second
  ret i32 %sum
}
