declare void @work(i32)
declare i32 @__CxxFrameHandler3(...)

define i32 @nested(i32 %n) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work(i32 %n) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %first, label %second] unwind label %outer
first:
  %one = catchpad within %switch [ptr null, i32 0]
  invoke void @work(i32 1) [ "funclet"(token %one) ] to label %leave unwind label %inner
leave:
  catchret from %one to label %done
inner:
  %tidy = cleanuppad within %one []
  call void @work(i32 2) [ "funclet"(token %tidy) ]
  cleanupret from %tidy unwind label %outer
second:
  %two = catchpad within %switch [ptr null, i32 64]
  %twice = add i32 %n, %n
  catchret from %two to label %done
outer:
  %last = cleanuppad within none []
  cleanupret from %last unwind to caller
done:
  %result = phi i32 [ 0, %entry ], [ 1, %leave ], [ %twice, %second ]
  ret i32 %result
}
