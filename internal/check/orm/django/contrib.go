package django

// contrib restates the fields of the models that come with Django, as of 4.2 to 6.1.
const contrib = `
from django.db.models import Field, ForeignKey, ManyToManyField, Model

class ContentType(Model):
    app_label = model = Field()

class Permission(Model):
    name = codename = Field()
    content_type = ForeignKey(ContentType)

class Group(Model):
    name = Field()
    permissions = ManyToManyField(Permission)

class AbstractBaseUser(Model):
    password = last_login = Field()
    class Meta: abstract = True

class PermissionsMixin(Model):
    is_superuser = Field()
    groups = ManyToManyField(Group, related_name="user_set", related_query_name="user")
    user_permissions = ManyToManyField(Permission, related_name="user_set", related_query_name="user")
    class Meta: abstract = True

class AbstractUser(AbstractBaseUser, PermissionsMixin):
    username = first_name = last_name = email = is_staff = is_active = date_joined = Field()
    class Meta: abstract = True

class User(AbstractUser): pass

class Site(Model):
    domain = name = Field()

class LogEntry(Model):
    action_time = object_id = object_repr = action_flag = change_message = Field()
    user = ForeignKey(settings.AUTH_USER_MODEL)
    content_type = ForeignKey(ContentType)
`

// contribApps are the labels of those models' applications.
const contribApps = "auth contenttypes sites admin"

// plainManagers are those of well-known packages that add no name to a query.
const plainManagers = "InheritanceManager SoftDeletableManager QueryManager"

// installedRelations are what well-known packages add to the user model.
const installedRelations = "auth_token emailaddress socialaccount social_auth logentry totpdevice staticdevice outstandingtoken"
