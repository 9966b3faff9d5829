-- For wrk: brief designs on the folder's plant. One request in twenty is bad.

local requests, sent = {}, 0

function init()
  local function add(body)
    table.insert(requests, wrk.format("POST", "/api/design", { ["Content-Type"] = "application/json" }, body))
  end
  for _, class in ipairs({ "C20/25", "C25/30", "C30/37", "C35/45" }) do
    for slump = 60, 150, 5 do
      add(string.format('{"brief":true,"materials":"plant.toml","concrete":{"class":"%s","slump":%d}}', class, slump))
    end
  end
  for _, bad in ipairs({ '{"concrete":', '{"concrete":{"class":"C31"}}', '{"materials":"../x.toml"}', '{"clas":1}' }) do
    add(bad)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
