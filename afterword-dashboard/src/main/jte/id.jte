@param Request request
@param java.util.UUID id
<a class="id" href="${request.link("/messages/" + id)}">${id.toString()}</a>
