-- Makes wrk POST a file: wrk -s post.lua URL -- FILE CONTENT_TYPE
function init(args)
  wrk.method = "POST"
  wrk.body = assert(io.open(args[1], "rb")):read("*a")
  wrk.headers["Content-Type"] = args[2]
end
