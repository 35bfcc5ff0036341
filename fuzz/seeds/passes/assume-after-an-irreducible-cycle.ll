; passes=default<O2>,hardware-loops<force-hardware-loops;hardware-loop-counter-bitwidth=5>
target datalayout = "e-n32:64"
define void @siblings_in_loop(i1 %Pred0, i1 %Pred1, i1 %Pred2, i1 %Pred3, i1 %Pred4, i1 %Pred5, i1 %Pred6, i1 %Pred7) {
entry:
br label %H0
H0:
br i1 %Pred0, label %H1, label %fork1
H1:
br i1 %Pred1, label %A1, label %A2
A1:
br label %A2
A2:
br i1 %Pred2, label %A1, label %L1
L1:
%n1511.c = icmp ugt i1 %Pred3, 4294967296
call void @llvm.assume(i1 %n1511.c)
%n1511 = add i1 %Pred3, 0
br i1 %n1511, label %H2, label %L0
fork1:
br i1 %Pred4, label %B1, label %A2
B1:
%n36124.c = icmp sge i1 %Pred2, %Pred2
br i1 %n36124.c, label %n36124.then, label %n36124
n36124.then:
unreachable
n36124:
br label %H2
H2:
br label %L2
L2:
br i1 %Pred5, label %H2, label %B2
B2:
br i1 %Pred6, label %B1, label %L0
L0:
%n51772.c = icmp sle i1 %Pred1, %Pred0
br i1 %n51772.c, label %n51772.then, label %n51772
n51772.then:
br label %L0
n51772:
br i1 %Pred7, label %exit, label %H0
exit:
ret void
}
