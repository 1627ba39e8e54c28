-- Uses much of the language and its libraries. No table has keys that hash by address.
local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
local function sum(...) local s = 0 for _, v in ipairs({...}) do s = s + v end return s, select("#", ...) end
local function down(n) if n == 0 then return 0 end return down(n - 1) end
assert(fib(12) == 144 and sum(1, 2, 3) == 6 and down(50) == 0)

local t = {}
for i = 1, 300 do t[i] = (i * 7919) % 101 end
table.sort(t, function(a, b) return a > b end)
table.sort(t) table.insert(t, 5, 1) table.insert(t, 2) table.remove(t, 1) table.move(t, 1, 10, 20)
local text = table.concat(t, ",")
local packed = table.pack(table.unpack(t, 1, 20))
local map = {x = 1, [2.5] = 2, [true] = 3, [1 << 40] = 4, [("k"):rep(60)] = 5}
for word in text:gmatch("%d+") do map["k" .. word] = (map["k" .. word] or 0) + 1 end
for k, v in pairs(map) do map[k] = v + packed.n end
assert(next(map) and rawlen(t) > 0 and rawequal(t, t) and rawget(rawset(t, "a", 1), "a"))

text:gsub("(%d)(%d)", "%2%1") text:gsub("%d+", {["1"] = "one"}) text:gsub("[0-4]-,", string.upper)
assert(("f(a(b)c) THE end"):find("%b()") and ("THE end"):match("%f[%a]%l+$") and ("aa"):match("(a)%1()"))
assert(text:find("100", 1, true) and text:sub(-4):reverse():lower():len() == 4 and text:byte(1, 3))
assert(string.format("%5d %-8s %q %q %g %a %x %c %.3f", 1, "s", "a\n\0b", 1.5, 2.5, 3.5, 255, 65, 1 / 3))
local record = string.pack("<i4>I2!4zs2dfXi8b", -5, 7, "zero", "sized", 1.5, 2.5, 1)
assert(string.unpack("<i4>I2!4zs2dfXi8b", record) == -5 and string.packsize("i4i8") == 12)
local wide = utf8.char(72, 228, 8364, 128512) .. "\u{20AC}\x41\065\z   " .. string.char(66) .. [==[
long]==]
for _, code in utf8.codes(wide) do assert(code > 0) end
assert(utf8.len(wide) and utf8.offset(wide, 3) and utf8.codepoint(wide, 1, -1))
assert(tonumber("0x1p4") and tonumber("z", 36) and tonumber(" 12 ") and "10" + 5 == 15 and "3" * "4" // "2" % "5")
math.randomseed(42)
for i = 1, 30 do
  local x = i / 3
  local y = math.floor(x) + math.ceil(x) + math.abs(-i) + math.sqrt(x) + math.sin(x) + math.log(x, 2) + math.fmod(i, 4)
  y = math.max(y, i) + math.min(x, i) + math.random(10) + math.random() + math.modf(x) + math.exp(1) + x % 2 + x // 2 + x ^ 2
  assert((i << 2 | i >> 1 ~ i & ~i) and (i < x or i <= y or x < i or x <= i) and math.tointeger(3.0) and math.type(y))
  assert(i % -3 <= 0 and i // -3 < 0 and tostring(x) < tostring(x) .. "a" and "a" <= "b" and not (i > 100 or x >= 100))
end
for x = 1.0, 3.0, 0.5 do repeat local z = x x = x + 1 until z > 2 end

local Vector = {}
local function vector(x) return setmetatable({x = x}, Vector) end
Vector.__index = Vector
Vector.__newindex = function(o, k, v) rawset(o, k, v) end
for _, event in ipairs{"add", "sub", "mul", "unm", "band", "shl", "concat", "len", "call", "eq", "lt", "le"} do
  Vector["__" .. event] = function() return 1 end
end
Vector.__tostring = function(v) return "v" .. v.x end
Vector.__close = function() end
Vector.__gc = function() end
function Vector:get() return self.x end
for i = 1, 40 do
  local a <close>, b <const> = vector(i), vector(2)
  b.y, b.z = a + 1, {a - b, 2 * a, -a, a & 1, 1 << a, a .. "s", #a, a(), a == b, a < b, a <= 1, tostring(a), a:get()}
  if i % 2 == 0 then goto continue end
  while true do if getmetatable(a) then break end end
  ::continue::
end

local producer = coroutine.wrap(function() for i = 1, 20 do pcall(coroutine.yield, i) end end)
for _ = 1, 20 do producer() end
local co = coroutine.create(function(a) local c <close> = vector(1) local v = coroutine.yield(a) error(v) end)
coroutine.resume(co, 1) coroutine.status(co) debug.traceback(co) coroutine.resume(co, "x") coroutine.close(co)
assert(coroutine.running() and not coroutine.isyieldable())
for _, source in ipairs{"local a; return a.b", "return u.v.w", "return 1 + {}", "return {} < {}", "return {} .. 1",
    "undefined()", "return 1.5 | 1", "for i = 1, 'x' do end", "string.rep()", "('x'):nothing()", "math.floor('a')",
    "x = = 1", "goto nowhere", "x = 'open", "if x then", "x = '\\q'", "local a <const> = 1; a = 2", "return 1 // 0",
    "--[[ note ]] return 2^3 + 4 * -5, not nil, 1 and 2 or 3, 1e3, error({})"} do
  local chunk = load(source)
  if chunk then xpcall(chunk, debug.traceback) end
end
assert(load(string.dump(sum), "sum", "b")(1, 2) == 3 and load(string.dump(fib, true)))
debug.sethook(function() debug.getinfo(2, "nSlutfL") debug.getlocal(2, 1) end, "crl", 100)
fib(4) debug.gethook() debug.sethook()
debug.setupvalue(fib, 1, select(2, debug.getupvalue(fib, 1))) debug.upvalueid(fib, 1)

local file = io.tmpfile()
file:write("line\n", 12, " ", 3.5, "\nrest") file:flush() file:seek("set") file:read("l", "n", "n", 1, "a") file:seek("set")
for _ in file:lines() do end
assert(io.type(file) and file:close() and not io.open("/no/such/file") and os.date("!%Y-%m-%d", 0))
package.preload.own = function() return {} end
package.path, package.cpath = "/no/?.lua", "/no/?.so"
assert(require("own") and not pcall(require, "absent"))
for _, mode in ipairs{"generational", "incremental"} do
  collectgarbage(mode)
  local weak, keys = setmetatable({}, {__mode = "v"}), setmetatable({}, {__mode = "k"})
  for i = 1, 1500 do local s = "s" .. i weak[i % 50], keys[i % 20] = {s}, function() return s end end
  collectgarbage("step") collectgarbage()
end
