def test_a_link_is_swapped_for_a_cookie(server):
    reply = server.client().get(server.link("consult"), follow_redirects=False)
    assert (reply.status_code, reply.headers["location"]) == (303, "/consult")
    assert "HttpOnly" in reply.headers["set-cookie"]
    assert server.tokens["consult"] not in reply.headers["set-cookie"]
    assert server.client().get("/consult").status_code == 401
    assert server.client("consult").get("/owner").status_code == 403
