from server.services import Api, Services


def api(services: Services) -> Api:
    return Api([])
