"""Talks to the stand-in with the vendor's own SDKs. It runs as a process, since they take over the event loop."""

import io
import json
import sys

import lark_oapi as lark
from lark_oapi.api.application.v6 import ListScopeRequest
from lark_oapi.api.cardkit import v1 as cardkit
from lark_oapi.api.im import v1 as im
from lark_oapi.event.callback.model.p2_card_action_trigger import P2CardActionTriggerResponse

url, app_id, secret = sys.argv[1:]
client = lark.Client.builder().app_id(app_id).app_secret(secret).domain(url).build()


def build(kind, **fields):
    builder = kind.builder()
    for name, value in fields.items():
        getattr(builder, name)(value)
    return builder.build()


def send(method, request, body=None, path=None, **fields):
    extra = {"request_body": build(body, **fields)} if body else {}
    response = method(build(request, **(path or {}), **extra))
    assert response.success(), (request, response.code, response.msg)
    return getattr(response, "data", None)


def card(text):
    button = {
        "tag": "button",
        "text": {"tag": "plain_text", "content": "Press"},
        "behaviors": [{"type": "callback", "value": {"n": 1}}],
    }
    elements = [{"tag": "markdown", "element_id": "text", "content": text}, button]
    return json.dumps({"schema": "2.0", "config": {"streaming_mode": True}, "body": {"elements": elements}})


def on_message(event):
    message, messages, cards = event.event.message, client.im.v1.message, client.cardkit.v1.card
    here, chat = {"message_id": message.message_id}, {"chat_id": message.chat_id}
    card_id = send(
        cards.create, cardkit.CreateCardRequest, cardkit.CreateCardRequestBody, type="card_json", data=card("a")
    ).card_id
    entity, shown = {"card_id": card_id}, json.dumps({"type": "card", "data": {"card_id": card_id}})
    send(
        messages.reply,
        im.ReplyMessageRequest,
        im.ReplyMessageRequestBody,
        here,
        msg_type="interactive",
        content=shown,
        uuid="one",
        reply_in_thread=False,
    )
    whole = build(cardkit.Card, type="card_json", data=card("b"))
    send(cards.update, cardkit.UpdateCardRequest, cardkit.UpdateCardRequestBody, entity, card=whole, sequence=1)
    heard = send(messages.get, im.GetMessageRequest, path=here).items[0].body.content
    streamed = f"{event.event.sender.sender_id.open_id} said {len(json.loads(heard)['text'])} characters"
    send(
        client.cardkit.v1.card_element.content,
        cardkit.ContentCardElementRequest,
        cardkit.ContentCardElementRequestBody,
        {**entity, "element_id": "text"},
        content=streamed,
        sequence=2,
    )
    closed = json.dumps({"config": {"streaming_mode": False}})
    send(
        cards.settings,
        cardkit.SettingsCardRequest,
        cardkit.SettingsCardRequestBody,
        entity,
        settings=closed,
        sequence=3,
    )
    listing = {
        "container_id_type": "chat",
        "container_id": message.chat_id,
        "start_time": "0",
        "sort_type": "ByCreateTimeDesc",
        "page_size": 50,
    }
    assert len(send(messages.list, im.ListMessageRequest, path=listing).items) == 2
    assert send(client.im.v1.chat.get, im.GetChatRequest, path=chat).chat_mode == "p2p"
    assert (
        send(
            client.im.v1.chat_members.get,
            im.GetChatMembersRequest,
            path={**chat, "member_id_type": "open_id", "page_size": 100},
        )
        .items[0]
        .name
    )
    assert send(client.application.v6.scope.list, ListScopeRequest).scopes[0].grant_status == 1
    assert send(
        client.im.v1.image.create,
        im.CreateImageRequest,
        im.CreateImageRequestBody,
        image_type="message",
        image=io.BytesIO(b"\x89PNG"),
    ).image_key
    assert send(
        client.im.v1.file.create,
        im.CreateFileRequest,
        im.CreateFileRequestBody,
        file_type="stream",
        file_name="a",
        file=io.BytesIO(b"a"),
    ).file_key
    sent = send(
        messages.create,
        im.CreateMessageRequest,
        im.CreateMessageRequestBody,
        {"receive_id_type": "chat_id"},
        receive_id=message.chat_id,
        msg_type="interactive",
        content=card("c"),
        uuid="two",
    )
    send(
        messages.patch,
        im.PatchMessageRequest,
        im.PatchMessageRequestBody,
        {"message_id": sent.message_id},
        content=card("Finished"),
    )


def on_click(click):
    return P2CardActionTriggerResponse(
        {"toast": {"type": "info", "content": f"{click.event.operator.open_id} {click.event.action.value}"}}
    )


handler = (
    lark.EventDispatcherHandler.builder("", "")
    .register_p2_im_message_receive_v1(on_message)
    .register_p2_card_action_trigger(on_click)
    .build()
)
lark.ws.Client(app_id, secret, lark.LogLevel.ERROR, handler, domain=url).start()
