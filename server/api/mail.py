from server.api.declare import object_type


@object_type
class ViewerMail:
    pass


@object_type
class MailMutations:
    pass
