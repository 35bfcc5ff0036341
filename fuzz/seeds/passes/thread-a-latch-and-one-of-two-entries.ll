; passes=jump-threading<threshold=8;into-loop-headers=always;across-loop-headers>,default<O3>
target triple = "powerpc64le"
define void @f_0(i1 %p, i1 %arg) #0 {
entry:
br label %for.body
for.body:
br i1 %arg, label %if.then, label %for.cond.backedge
for.cond.backedge:
br i1 %arg, label %for.end104, label %for.body
if.then:
br i1 %arg, label %if.then27, label %if.end.if.end.split_crit_edge.critedge
if.then27:
tail call void @llvm.assume(i1 %p)
br label %for.body61.us
if.end.if.end.split_crit_edge.critedge:
br label %for.body61.us
br label %for.body61
for.body61.us:
br i1 %arg, label %for.cond.backedge, label %for.body61.us
for.body61:
br i1 %arg, label %for.cond.backedge, label %for.body61
for.end104:
ret void
}
declare void @llvm.assume(i1)
attributes #0 = { nounwind ssp }
