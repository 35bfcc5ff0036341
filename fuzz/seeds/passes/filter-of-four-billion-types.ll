; passes=simplifycfg
target datalayout = "e-p:32:32-n32"
declare i64 @__gxx_personality_v0(...)
declare void @fn()
define void @neg2() personality ptr @__gxx_personality_v0 {
invoke void @fn()
to label %invoke2 unwind label %lpad1
invoke2:
invoke void @fn()
to label %invoke.cont unwind label %lpad2
invoke.cont:
ret void
lpad1:
%exn = landingpad { ptr, i1 }
filter [4294967296 x <4 x i32>] zeroinitializer
br label %shared_resume
lpad2:
%exn2 = landingpad { ptr, i1 }
cleanup
br label %shared_resume
shared_resume:
call void @fn()
ret void
}