@param java.util.UUID id
<a class="id" href="/messages/${id.toString()}">${id.toString()}</a>
